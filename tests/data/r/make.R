# Writes this folder's files, from the 4 x 12 model in ../cases.
# Usage: Rscript make.R      (needs the packages tm, Matrix and bit64)
long <- read.csv("../cases/model.csv")
vocab <- readLines("../cases/vocab.txt")
counts <- read.csv("../cases/counts.csv")$count
phi <- matrix(long$beta, 4)
fit <- list(beta = list(logbeta = list(log(phi))), vocab = vocab)

saveRDS(fit, "version_2.rds", version = 2)
saveRDS(fit, "bzip2.rds", compress = "bzip2")
saveRDS(fit, "plain.rds", compress = FALSE)
save(fit, file = "version_2_xz.RData", version = 2, compress = "xz")
saveRDS(fit, "ascii.rds", ascii = TRUE)

# R keeps these in compact forms: wrapped, as numbers that become strings, and as a sequence.
wrapped <- function(x) .Internal(wrap_meta(x, 0L, 0L))
saveRDS(list(beta = list(logbeta = list(wrapped(log(phi)))), vocab = wrapped(vocab)), "wrapped.rds")
saveRDS(list(phi = phi, vocab = as.character(2001:2012), term.frequency = 1:12), "sequences.rds")
saveRDS(list(phi = phi, vocab = factor(vocab)), "factor_vocab.rds")
saveRDS(transform(long, term = factor(term), topic = factor(topic)), "factors.rds")

# The shapes in which other packages save their fits.
named <- `dimnames<-`(phi, list(c("work", "trade", "farms", "other"), vocab))
saveRDS(structure(list(beta = 0.1, phi = named), class = "textmodel_lda"), "seededlda.rds")
saveRDS(structure(list(beta = 0.01, phi = `rownames<-`(t(phi), vocab)), class = "BTM"), "btm.rds")
saveRDS(list(phi = phi, vocab = vocab, term.frequency = counts), "ldavis.rds")
keyatm <- list(phi = rbind(named, unused = counts / sum(counts)), vocab = vocab)
saveRDS(c(keyatm, list(word_counts = counts, topic_counts = c(rep(800, 4), 0))), "keyatm.rds")
setClass("LDA_Gibbs", representation(beta = "matrix", terms = "ANY", z = "integer"))
saveRDS(new("LDA_Gibbs", beta = log(phi), terms = NULL, z = 1:4), "topicmodels_no_terms.rds")
empty <- log(rbind(phi[1:2, ], 1 / 12, phi[3:4, ]))
saveRDS(new("LDA_Gibbs", beta = empty, terms = vocab, z = c(1L, 2L, 4L, 5L)), "topicmodels_empty.rds")
warp <- structure(new.env(), class = c("WarpLDA", "LDA", "TopicModel", "R6"))
save(warp, file = "text2vec.RData")
save(named, cars, file = "matrix_among_tables.RData")

set.seed(1)
wide <- lm(V1 ~ ., as.data.frame(matrix(0:1, 2, 300)))
tree <- as.dendrogram(hclust(dist(2^(1:300 / 9)), "single"))
factors <- list(phi = cor(cars), beta = 1:2e8)
compiled <- compiler::cmpfun(function(x) switch(x, a = stats::lm, b = quote(y ~ x), 1i))
others <- list(sum, `if`, expression(a + b), asNamespace("stats"), new("externalptr"), alist(x = ))
delayedAssign("promise", stop("never run"))
undecodable <- rawToChar(as.raw(c(0xff, 0xfe)))
save(wide, tree, factors, compiled, others, promise, undecodable, named, fit,
     file = "crowded.RData", eval.promises = FALSE, compress = "xz")

# The fit is far enough into the file to be passed over, and read again.
filler <- replicate(130, numeric(2^17), simplify = FALSE)
large <- list(phi = matrix(rep(c(3, 1) / 2^18, each = 2), 2, 2^17), vocab = as.character(1:2^17))
save(filler, large, file = "large.RData", compress = "bzip2")

# Three documents, of which one is empty. A dfm is Matrix's sparse class under another name.
texts <- c("ant ant cat dog dog", "", "bee cat ant cat cat")
dtm <- tm::DocumentTermMatrix(tm::VCorpus(tm::VectorSource(texts)))
saveRDS(dtm, "tm.rds")
saveRDS(t(dtm), "tm_transposed.rds")
library(Matrix)
setClass("dfm", contains = "dgCMatrix")
saveRDS(new("dfm", sparseMatrix(dtm$i, dtm$j, x = dtm$v, dimnames = dtm$dimnames)), "dfm.rds")

# Counts whose names are in another order than the terms, and names that data.frame() has mangled.
sorted <- setNames(counts, vocab)[sort(vocab)]
saveRDS(list(phi = named, vocab = vocab, word_counts = sorted), "named_counts.rds")
mangled <- as.matrix(data.frame(`colnames<-`(phi, paste0(vocab, "'s"))))
saveRDS(list(phi = mangled, vocab = paste0(vocab, "'s"), term.frequency = counts), "mangled.rds")
saveRDS(sorted, "counts_vector.rds")
frequencies <- table(rep(vocab, counts))
save(frequencies, file = "counts_table.RData")

# seededlda keeps its dfm, and its seed words keep a topic from summing to 1.
data <- new("dfm", Matrix(rbind(counts - 1, 1), sparse = TRUE, dimnames = list(NULL, vocab)))
seeded <- list(phi = named * c(0.96, 1.03, 1, 0.97), data = data[, 12:1])
saveRDS(structure(seeded, class = "textmodel_lda"), "seeded.rds")

# Columns of other kinds than plain numbers and text.
kinds <- transform(long, checked = TRUE, when = as.POSIXct("2020-01-01", "UTC"))
kinds$id <- bit64::as.integer64(rep("9007199254740993", 48))
kinds$notes <- as.list(1:48)
kinds$beta <- NULL
kinds$count <- bit64::as.integer64(round(long$beta * 800))
saveRDS(kinds, "kinds.rds")
saveRDS(data.frame(named, when = kinds$when[1:4]), "kinds_wide.rds")

# A corpus as loose objects, and one in several forms.
docs <- list(rbind(c(1L, 3L, 4L), c(2L, 1L, 2L)), rbind(1:3, c(1L, 1L, 3L)))
vocab <- dtm$dimnames$Terms
save(docs, vocab, fit, file = "loose_corpus.RData")
dfm <- readRDS("dfm.rds")
tfidf <- tm::weightTfIdf(dtm)
save(docs, vocab, dfm, dtm, tfidf, file = "one_corpus.RData")
merged <- new("dfm", sparseMatrix(rep(1, 4), 1:4, x = colSums(dfm), dimnames = list("all", vocab)))
save(dfm, merged, file = "merged_corpus.RData")

# theta's columns are in another order than phi's rows.
phi <- matrix(c(0.75, 0.25, 0.25, 0.75), 2, dimnames = list(c("work", "sea"), c("wage", "port")))
theta <- matrix(c(0, 0.5, 1, 0.5), 2, dimnames = list(NULL, c("sea", "work")))
saveRDS(list(phi = phi, theta = theta), "named_theta.rds")
