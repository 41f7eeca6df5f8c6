import sys

from topicterms._cli.command import main

sys.exit(main())
