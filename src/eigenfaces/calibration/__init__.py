"""From scores to answers: fitting, measuring what strangers score, and the decision."""
