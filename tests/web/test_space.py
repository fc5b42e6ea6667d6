import numpy as np
from PIL import Image

from tests.web.serving import enroll, refused


def test_it_agrees_with_an_svd_and_rebuilds_each_person(reader, cast):
    space = reader.get("/api/space").json()
    crops = np.array(
        [[Image.open(path) for path in cast[each["name"]][:4]] for each in space["people"]], float
    )
    rows = crops.reshape(16, -1)
    singular = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False)[:15]
    assert (space["size"], space["pictures"]) == ([92, 112], 16)
    np.testing.assert_allclose(np.linalg.norm(space["eigenfaces"], axis=1), singular / np.sqrt(15), rtol=1e-3)
    np.testing.assert_allclose(space["shares"], singular**2 / np.sum(singular**2), rtol=1e-3)
    weights = np.array([each["weights"] for each in space["people"]])
    rebuilt = space["mean"] + weights @ space["eigenfaces"]
    np.testing.assert_allclose(rebuilt, crops.mean(axis=1).reshape(4, -1), atol=2)


def test_it_needs_two_pictures(empty, cast):
    refused(empty.get("/api/space"), 404, "nobody yet")
    enroll(empty, "Ada", cast["Ada"][0])
    refused(empty.get("/api/space"), 404, "two different pictures")
    enroll(empty, "Ada", cast["Ada"][1])
    assert len(empty.get("/api/space").json()["eigenfaces"]) == 1
