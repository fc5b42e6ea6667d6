"""A process that changes a gallery at random, announcing each change before and after it."""

import json
import random
import sys

from eigenfaces import Gallery
from eigenfaces.gallery import intake
from tests.generated import pictures_of


def main(path, writer, changes):
    chance = random.Random(writer)
    intake.STAGE_BYTES = chance.choice([1000, intake.STAGE_BYTES])
    own = []
    with Gallery(path) as gallery:
        for step in range(changes):
            action = chance.choice(["enroll", "enroll", "refit", "forget"]) if own else "enroll"
            person = own.pop(chance.randrange(len(own))) if action == "forget" else 1000 * writer + step
            print(json.dumps([action, f"p{person}"]), flush=True)
            if action == "enroll":
                gallery.enroll(f"p{person}", pictures_of(person, 3))
                own.append(person)
            elif action == "forget":
                gallery.forget(f"p{person}")
            else:
                gallery.refit()
            print(json.dumps(["done", None]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
