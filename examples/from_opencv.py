"""Moving from OpenCV's `cv2.face`: one import changes, and the model files stay.

python examples/from_opencv.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from cv2 import face as old_face
from PIL import Image

from eigenfaces import opencv as face  # in place of: from cv2 import face
from eigenfaces.sources.att import att_faces

# Faces: AT&T Laboratories Cambridge.
people = {name: paths for name, paths in att_faces().items() if len(paths) >= 5}
pictures = [[np.asarray(Image.open(path)) for path in paths[:5]] for paths in people.values()]
members, newcomer = pictures[:-1], pictures[-1]
images = [image for own in members for image in own[:4]]
labels = np.repeat(np.arange(len(members)), 4)
probe = members[3][4]

print("1. The same calls give the same answers")
for module in (old_face, face):
    model = module.EigenFaceRecognizer_create(num_components=40)
    model.train(images, labels)
    label, distance = model.predict(probe)
    print(f"   {module.__name__:<18} label {label}, distance {distance:.1f}")

print("2. People can be added, which OpenCV's Eigen and Fisher recognisers refuse")
model.update(newcomer[:4], [99] * 4)
print(f"   The newcomer's unseen picture gets label {model.predict_label(newcomer[4])}")

with tempfile.TemporaryDirectory() as folder:
    print("3. OpenCV reads our files, and we read OpenCV's")
    old = old_face.EigenFaceRecognizer_create()
    model.write(Path(folder, "ours.yml"))
    old.read(str(Path(folder, "ours.yml")))
    print(f"   OpenCV with our model: label {old.predict_label(newcomer[4])}")

    old = old_face.EigenFaceRecognizer_create()
    old.train(images, labels)
    for number, name in enumerate(people):
        old.setLabelInfo(number, name)
    old.write(str(Path(folder, "old.xml")))
    model.read(Path(folder, "old.xml"))
    print(f"   We with OpenCV's model: {model.getLabelInfo(model.predict_label(probe))}")

    print("4. OpenCV gives every stranger a name; a gallery made from its model refuses them")
    print(f"   OpenCV calls the stranger {old.getLabelInfo(old.predict_label(newcomer[4]))}", flush=True)
    Image.fromarray(probe).save(Path(folder, "member.png"))
    Image.fromarray(newcomer[4]).save(Path(folder, "stranger.png"))
    for command in (
        "import club.gallery old.xml --size 92x112",
        "refit club.gallery --method local",
        "identify club.gallery member.png stranger.png",
    ):
        print(f"\n$ eigenfaces {command}", flush=True)
        subprocess.run([sys.executable, "-m", "eigenfaces", *command.split()], cwd=folder, check=True)
