"""The textbook's loop: start from a few 2s, test each new image, and learn from those that are accepted.

python examples/learning_loop.py [PICTURE.png] [--mnist mnist.npz]

`Gallery.learn` runs the same loop, with calibrated thresholds and far more caution.
"""

import argparse
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits

from eigenfaces import FaceSpace

START, COMPONENTS, RECURRENCES = 10, 10, 5

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("picture", nargs="?", help="save the plot here instead of showing it")
parser.add_argument("--mnist", help="a file with MNIST's test_images and test_labels, or x_test and y_test")
arguments = parser.parse_args()
if arguments.mnist:
    with np.load(arguments.mnist) as file:
        keys = ("x_test", "y_test") if "x_test" in file else ("test_images", "test_labels")
        images, digits = (file[key][::3] for key in keys)
else:
    small, digits = load_digits(return_X_y=True)
    images = (small.reshape(-1, 8, 8) * 255 / 16).round().astype(np.uint8)

# A third of the images only measure the error. From the rest come ten 2s to start with, and a stream of more
# 2s, a recurring stranger (0), and one each of the other digits.
random = np.random.default_rng(0)
tested, rest = np.split(random.permutation(len(images)), [len(images) // 3])
of_digit = [rest[digits[rest] == digit] for digit in range(10)]
start, twos = np.split(of_digit[2], [START])
stream = random.permutation([*twos, *of_digit[0][:30], *(own[0] for own in [of_digit[1], *of_digit[3:]])])
is_two = digits[tested] == 2


def space_of(members):
    """A class's mean ū, and a basis for the columns of A: its images less that mean."""
    return FaceSpace.fit(images[members], COMPONENTS)


def misfit(space, index):
    """The least-squares residual ‖v − ū − Ax̂‖ over the image's length, so that faint images gain nothing."""
    return space.residual(images[index]) / np.linalg.norm(images[index], axis=(-2, -1))


def held_out():
    """The misfit of each starting 2 against the rest of its class: what to expect of a new 2."""
    return [misfit(space_of([other for other in classes["2"] if other != index]), index) for index in start]


def errors():
    """The class's size, the mean misfits of unseen 2s and of other digits, and their equal error rate."""
    misfits = misfit(spaces["2"], tested)
    twos, others = misfits[is_two], misfits[~is_two]
    equal_error = min(max(np.mean(twos > limit), np.mean(others <= limit)) for limit in twos)
    return len(classes["2"]), twos.mean(), others.mean(), equal_error


classes, spaces, strangers = {"2": list(start)}, {"2": space_of(start)}, []
# An image joins a class if it fits as well as a typical 2, and is a stranger if it fits worse than all ten.
typical, worst = np.median(held_out()), max(held_out())
limits, history = {"2": typical}, [errors()]
for index in stream:
    best, name = min((misfit(space, index), name) for name, space in spaces.items())
    if best <= limits.get(name, typical):
        classes[name].append(index)
        spaces[name] = space_of(classes[name])
        if name == "2":
            limits[name] = np.median(held_out())  # a larger class fits every digit better, so ask for more
            history.append(errors())
    elif best > worst:
        # A stranger recurs if the most alike of the earlier ones fit it as well as a class would have to.
        distances = np.linalg.norm(images[strangers] - images[index].astype(float), axis=(1, 2))
        alike = [strangers[at] for at in distances.argsort()[: RECURRENCES - 1]]
        if len(alike) == RECURRENCES - 1 and misfit(space_of(alike), index) <= typical:
            name = f"Stranger {len(classes)}"
            classes[name], spaces[name] = [*alike, index], space_of([*alike, index])
            strangers = [other for other in strangers if other not in alike]
        else:
            strangers.append(index)

for name, members in classes.items():
    print(f"Class {name!r} holds, by true digit: {dict(Counter(digits[members].tolist()))}")
for size, of_twos, of_others, error in (history[0], history[-1]):
    print(f"Class of {size}: misfit of 2s {of_twos:.2f}, of others {of_others:.2f}; error {error:.1%}")

sizes, of_twos, of_others, error = np.array(history).T
figure = plt.figure(figsize=(9, 5), layout="constrained")
top, bottom = figure.subfigures(2, height_ratios=(1, 2))
top.suptitle("The mean of each class at the end")
for plot, name in zip(top.subplots(1, len(classes), squeeze=False)[0], classes, strict=True):
    plot.imshow(spaces[name].mean, cmap="gray_r")
    plot.set(xlabel=f"{name}: {len(classes[name])} images", xticks=[], yticks=[])
left, right = bottom.subplots(1, 2)
left.plot(sizes, of_twos, label="Unseen 2s")
left.plot(sizes, of_others, label="Other digits")
left.set(xlabel="Images in the class of 2s", ylabel="Mean misfit")
left.legend(frameon=False)
right.plot(sizes, 100 * error, color="black")
right.set(xlabel="Images in the class of 2s", ylabel="Equal error rate, %", ylim=(0, None))
if arguments.picture:
    figure.savefig(arguments.picture)
else:
    plt.show()
