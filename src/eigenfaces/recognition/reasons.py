"""What decided an answer, in a few sentences with its numbers."""

from eigenfaces.recognition.explanation import Explanation
from eigenfaces.wording import readable, told_apart

# A threshold counts as raised when it lies this share above the usual one.
_RAISED = 0.03


def reason_for(explanation: Explanation, has_second_opinion: bool) -> str:
    """`has_second_opinion` says that the whitened cosine must agree with a classical method."""
    match, (nearest, *others) = explanation.match, explanation.neighbours
    subject = next(each for each in explanation.neighbours if each.name == explanation.subject)
    if match.outcome == "not_a_face":
        return f"{_face_test(explanation)}, so it gets no name, whatever its scores."
    if subject is not nearest:
        score, better = told_apart(subject.score, nearest.score)
        return f"{subject.name} scores {score}, but {nearest.name} is nearer, with {better}."
    if match.threshold is None:
        text = f"{subject.name} is nearest and scores {readable(subject.score)}."
    else:
        score, threshold = told_apart(subject.score, match.threshold)
        side = "which reaches" if subject.score >= match.threshold else "below"
        text = f"{subject.name} is nearest and scores {score}, {side} the threshold of {threshold}."
        text += _why_this_threshold(match.threshold, explanation.usual_threshold, has_second_opinion)
    if match.reason:
        return f"{text} It gets no name: {match.reason}."
    return f"{text} Next is {others[0].name}, with {readable(others[0].score)}." if others else text


def _face_test(explanation: Explanation) -> str:
    if explanation.residual_limit is None or explanation.match.residual is None:
        return "Its edges and texture are not laid out like those of the gallery's pictures"
    residual, limit = told_apart(explanation.match.residual, explanation.residual_limit)
    return f"Its distance from {explanation.residual_from} is {residual}, past the limit of {limit}"


def _why_this_threshold(threshold: float, usual: float | None, has_second_opinion: bool) -> str:
    if usual is None:
        return ""
    if has_second_opinion:
        verdict = (
            f"does not, which raised the threshold from {readable(usual)}" if threshold > usual else "does"
        )
        return f" With so few people enrolled, the whitened cosine must agree; it {verdict}."
    if threshold - usual <= _RAISED * abs(usual):
        return ""
    return (
        f" A clear picture would need {readable(usual)}, but this one resembles blurred, small or covered"
        " faces, which look alike whoever they show."
    )
