"""What explanations and reports say of each scorer. `{name}` stands for a person."""

from typing import NamedTuple


class Lesson(NamedTuple):
    decision: str  # how a face's vector becomes its scores
    score: str  # what one score is
    spectrum: str  # whose eigenvalues the report plots
    components: str = ""  # follows their count, where that alone would mislead
    face_test: str = "face space"  # what the residual is a distance from
    rebuilt_from: str = "the eigenfaces"


EIGENFACES = Lesson(
    "Turk and Pentland's method projects these numbers into one face space, shared by everybody. A picture "
    "that lies too far from that space is not a face. Otherwise its score for a person is minus the distance "
    "between its weights and those of their nearest picture.",
    "The score is minus the distance in face space to the nearest picture of {name}: 0 is a perfect match.",
    "the gallery's face space",
)
FISHERFACES = Lesson(
    "Belhumeur, Hespanha and Kriegman's method projects these numbers into face space, and from there onto "
    "the directions that best tell the enrolled people apart. A picture's score for a person is minus the "
    "distance to their nearest picture along those directions.",
    "The score is minus the distance along the fisherfaces to the nearest picture of {name}: 0 is a perfect "
    "match.",
    "the face space in which the fisherfaces are found",
)
SUBSPACES = Lesson(
    "Each person has a mean and a subspace of their own. A picture's numbers are fitted to each subspace by "
    "least squares, and its score is minus the length of what is left over.",
    "The score is minus the distance from the subspace of {name}: 0 is a perfect match.",
    "one person's own subspace, that of {name}",
    components=" in the largest person's subspace",
    face_test="the nearest subspace",
    rebuilt_from="the subspace of {name}",
)
COSINE = Lesson(
    "The eigenvectors of the enrolled pictures' numbers show what many of them share, and are played down "
    "(whitened). The score for a person is the cosine of the angle between a picture's numbers and the "
    "person's whitened mean.",
    "The score is a cosine with the whitened mean of {name}: 1 is a perfect match, and 0 is no likeness.",
    "the gallery's features. This method plays the kept directions down, the largest most, and counts all "
    "others in full",
)
LOCAL = COSINE._replace(
    spectrum=f"{COSINE.spectrum}. Mirror images count too, so n pictures give up to 2n directions",
    components=", from the pictures and their mirror images",
    face_test="a face's layout",
)
