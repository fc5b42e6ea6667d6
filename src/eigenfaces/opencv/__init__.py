"""`cv2.face`'s Eigen and Fisher recognisers, without OpenCV: `import eigenfaces.opencv as face`."""

from eigenfaces.opencv.collector import StandardCollector
from eigenfaces.opencv.recognisers import EigenFaceRecognizer, FisherFaceRecognizer

EigenFaceRecognizer_create = EigenFaceRecognizer.create
FisherFaceRecognizer_create = FisherFaceRecognizer.create
StandardCollector_create = StandardCollector.create

__all__ = [
    "EigenFaceRecognizer",
    "EigenFaceRecognizer_create",
    "FisherFaceRecognizer",
    "FisherFaceRecognizer_create",
    "StandardCollector",
    "StandardCollector_create",
]
