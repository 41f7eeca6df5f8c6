"""The titles of topics and of measures."""

from topicterms._data.results import Topic

MEASURE_TITLES = {
    "prob": "Probability",
    "frex": "FREX",
    "score": "Score",
    "lift": "Lift",
    "relevance": "Relevance",
    "log_odds": "Log-odds (z)",
    "log_likelihood": "Log-likelihood (G²)",
    "contrast": "Difference in probability",
    "document_share": "Share of the class's documents",
    "kappa": "Kappa",
}


def format_title(topic: Topic) -> str:
    """Return the title of `topic`. A non-integer id, such as a class, has no prefix "Topic"."""
    topic_id = topic.keys.get("topic")
    if topic_id is None or type(topic_id) is int or topic.keys.get("name") is not None:
        return topic.title
    return topic._replace(keys=topic.keys | {"topic": None, "name": str(topic_id)}).title
