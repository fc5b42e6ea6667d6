"""What a report says that depends on the method."""

from typing import NamedTuple


class Lesson(NamedTuple):
    decision: str
    spectrum: str  # whose eigenvalues are plotted
    positions: str  # what places a picture on the map
    not_pixels: str = ""  # why the eigenfaces shown are not the method's own


LESSONS = {
    "eigenfaces": Lesson(
        "Turk and Pentland's method. A picture is projected into one face space, shared by everybody. If it "
        "lies too far from that space, it is not a face. Otherwise its score for a person is minus the "
        "distance between its weights and those of their nearest picture. The best score gives a name if it "
        "reaches the threshold.",
        "the face space above",
        "its weights on the first two eigenfaces",
    ),
    "fisherfaces": Lesson(
        "Belhumeur, Hespanha and Kriegman's method. A picture is projected into face space, and from there "
        "onto the directions that best tell the enrolled people apart. Its score for a person is minus the "
        "distance to their nearest picture along those directions. The best score gives a name if it reaches "
        "the threshold.",
        "the face space in which the fisherfaces are found",
        "its weights on the first two fisherfaces",
    ),
    "subspaces": Lesson(
        "Each person has a mean and a subspace of their own. A picture is fitted to each subspace by least "
        "squares, and its score is minus the length of what is left over. The best score gives a name if it "
        "reaches the threshold.",
        "one person's own subspace, that of {name}",
        "its weights on the first two eigenfaces above, which this method does not itself use",
        "This gallery's method scores by each person's own subspace, shown further down.",
    ),
    "local": Lesson(
        "A picture is described by the edges and texture in each small patch, which change less with the "
        "light than pixels do. The eigenvectors of those features show how one person's pictures vary, and "
        "are played down (whitened). The score for a person comes from the cosine of the angle between the "
        "picture's features and their mean. The best score gives a name if it reaches the threshold.",
        "the local features, not of the eigenfaces above, and stress how one person's pictures differ. This "
        "method plays the kept directions down, the largest most, and counts all others in full",
        "its local features, seen along the two directions in which these people differ most",
        "This gallery's method applies the same algebra to local features, which cannot be drawn as faces.",
    ),
}
