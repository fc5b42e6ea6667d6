"""Running a network on OpenVINO, which is two to three times as fast as OpenCV once it has compiled it."""

import os
import sys
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.imaging.runner import Pool, Runner, as_blob
from eigenfaces.memory_limits import has_memory_for
from eigenfaces.outputs import write_output
from eigenfaces.runtime.parallel import usable_cores

# Importing OpenVINO imports its model converter, which sends a telemetry event as it loads.
_CONVERTER = "openvino.tools.ovc"
_LOADING = threading.Lock()


class OpenVINORunner:
    """A thread-safe Runner, which loads nothing before its first use.

    It leaves the work to `fallback` where OpenVINO is absent or fails, or `is_right` rejects its answers.
    With `grey`, it takes grey images of that (height, width), where -1 means any. `may_round`
    allows bfloat16, where the CPU has it.
    """

    def __init__(
        self,
        file: bytes,
        output_names: Sequence[str],
        fallback: Runner,
        is_right: Callable[[Runner], bool],
        *,
        grey: tuple[int, int] | None = None,
        may_round: bool = False,
    ) -> None:
        self._file, self._output_names, self._fallback, self._is_right = (
            file,
            output_names,
            fallback,
            is_right,
        )
        self._grey, self._may_round = grey, may_round
        # Each thread gets a compiled copy. OpenVINO's own way, one copy with several streams, gives
        # wrong answers for SFace (seen in 2026.5).
        self._on_every_core = Pool(partial(self._checked_copy, usable_cores()))
        self._on_one_core = Pool(partial(self._checked_copy, 1))

    def __call__(self, image: np.ndarray) -> Sequence[np.ndarray]:
        # Other threads than the main one come several at a time, and share out the cores themselves.
        is_alone = threading.current_thread() is threading.main_thread()
        with (self._on_every_core if is_alone else self._on_one_core).borrowed() as run:
            return run(image)

    def _checked_copy(self, threads: int) -> Runner:
        with _LOADING, suppress(RuntimeError):
            if _core() is not None:
                run = partial(self._infer, self._compiled(threads).create_infer_request())
                if self._is_right(run):
                    return run
        return self._fallback

    def _infer(self, request: Any, image: np.ndarray) -> Sequence[np.ndarray]:
        request.infer(image[None, None] if self._grey else as_blob(image), share_outputs=True)
        return [request.get_tensor(name).data.copy() for name in self._output_names]

    def _compiled(self, threads: int) -> Any:
        """The compiled network: from the cache on disk, which halves the wait, or else compiled now."""
        import openvino

        core = _core()
        rounds = self._may_round and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        precision = "bf16" if rounds else "f32"
        settings = {
            "INFERENCE_PRECISION_HINT": precision,
            "NUM_STREAMS": "1",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,
        }
        # What was compiled for another version or processor is of no use.
        processor = core.get_property("CPU", "FULL_DEVICE_NAME")
        checksum = partial(_checksum, f"{openvino.__version__} {processor} {precision} {self._grey}")
        path = (
            _cache_folder() / f"{zlib.crc32(repr(self._grey).encode(), zlib.crc32(self._file)):08x}.compiled"
        )
        with suppress(OSError, RuntimeError), path.open("rb") as file:
            if file.read(4) == checksum(exported := file.read()):
                return core.import_model(exported, "CPU", settings)
        compiled = core.compile_model(self._model(), "CPU", settings)
        with suppress(StoreError):
            exported = compiled.export_model().getvalue()
            write_output(path, checksum(exported) + exported, is_ours=lambda _: True)
        return compiled

    def _model(self) -> Any:
        import openvino
        from openvino import opset13 as operations

        model = _core().read_model(self._file)
        # SFace's file lists weights that it no longer uses as further inputs.
        image = model.get_parameters()[0]
        if self._grey:
            model.reshape([1, 3, *self._grey])
            # Convolving three equal channels is convolving one with the sum of their weights.
            (entry,) = image.output(0).get_target_inputs()
            first_layer, image = entry.get_node(), operations.parameter([1, 1, *self._grey], np.uint8)
            weights = operations.reduce_sum(first_layer.input_value(1), [1], keep_dims=True)
            first_layer.input(0).replace_source_output(operations.convert(image, np.float32).output(0))
            first_layer.input(1).replace_source_output(weights.output(0))
        return openvino.Model(model.get_results(), [image])


@cache
def _core() -> Any:
    """OpenVINO's entry point, or None if it cannot be used here."""
    if not (sys.modules.get("openvino") or find_spec("openvino")) or not has_memory_for("fast"):
        return None
    # OpenVINO does without a converter that fails to import, and None here makes it fail.
    sys.modules.setdefault(_CONVERTER, None)  # type: ignore[arg-type]
    try:
        import openvino

        return openvino.Core()
    except ImportError:
        return None
    finally:
        if sys.modules[_CONVERTER] is None:
            del sys.modules[_CONVERTER]


def _checksum(context: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(context.encode())).to_bytes(4)


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "eigenfaces")  # noqa: PTH111
