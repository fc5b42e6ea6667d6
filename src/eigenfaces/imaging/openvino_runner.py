"""Running a network on OpenVINO, which is two to three times as fast as OpenCV once it has compiled it."""

import os
import sys
import threading
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from eigenfaces.errors import StoreError
from eigenfaces.imaging.runner import Pool
from eigenfaces.outputs import write_output
from eigenfaces.runtime.parallel import usable_cores

# Importing OpenVINO imports its model converter, which sends a telemetry event as it loads.
_CONVERTER = "openvino.tools.ovc"
_LOADING = threading.RLock()


def is_available() -> bool:
    """Whether OpenVINO is installed and loads on this machine."""
    with _LOADING:
        return _core() is not None


class OpenVINORunner:
    """`any_size` allows inputs of any height and width. `may_round` allows bfloat16, where the CPU has it."""

    def __init__(self, file: bytes, output_names: Sequence[str], *, any_size: bool, may_round: bool) -> None:
        self._file, self._output_names = file, output_names
        self._any_size, self._may_round = any_size, may_round
        # The main thread's calls are spread over every core. Other threads work side by side, a core each.
        self._compiled: dict[bool, Any] = {}
        self._requests = {shared: Pool(partial(self._new_request, shared)) for shared in (False, True)}

    def __call__(self, blob: np.ndarray) -> Sequence[np.ndarray]:
        with self._requests[threading.current_thread() is not threading.main_thread()].borrowed() as request:
            request.set_input_tensor(sys.modules["openvino"].Tensor(blob, shared_memory=True))
            request.infer(share_outputs=True)
            return [request.get_tensor(name).data.copy() for name in self._output_names]

    def _new_request(self, shares_cores: bool) -> Any:
        with _LOADING:
            if shares_cores not in self._compiled:
                self._compiled[shares_cores] = self._load(streams=usable_cores() if shares_cores else 1)
            return self._compiled[shares_cores].create_infer_request()

    def _load(self, streams: int) -> Any:
        """The compiled network: from the cache on disk, which halves the wait, or else compiled now."""
        core = _core()
        rounds = self._may_round and "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        precision = "bf16" if rounds else "f32"
        settings = {
            "INFERENCE_PRECISION_HINT": precision,
            "NUM_STREAMS": str(streams),
            "INFERENCE_NUM_THREADS": usable_cores(),
            "ENABLE_CPU_PINNING": False,
        }
        # What was compiled for another version or processor is of no use.
        made_for = f"{sys.modules['openvino'].__version__} {core.get_property('CPU', 'FULL_DEVICE_NAME')}"
        checksum = partial(_checksum, f"{made_for} {precision}")
        path = _cache_folder() / f"{zlib.crc32(self._file):08x}.openvino"
        with suppress(OSError, RuntimeError), path.open("rb") as file:
            if file.read(4) == checksum(exported := file.read()):
                return core.import_model(exported, "CPU", settings)
        compiled = core.compile_model(self._model(), "CPU", settings)
        with suppress(StoreError):
            exported = compiled.export_model().getvalue()
            write_output(path, checksum(exported) + exported, is_ours=lambda _: True)
        return compiled

    def _model(self) -> Any:
        model = _core().read_model(self._file)
        # SFace's file lists weights that it no longer uses as further inputs.
        model = sys.modules["openvino"].Model(model.get_results(), model.get_parameters()[:1])
        if self._any_size:
            model.reshape([1, 3, -1, -1])
        return model


@cache
def _core() -> Any:
    if not (sys.modules.get("openvino") or find_spec("openvino")):
        return None
    # OpenVINO does without a converter that fails to import, and None here makes it fail.
    sys.modules.setdefault(_CONVERTER, None)  # type: ignore[arg-type]
    try:
        import openvino

        core = openvino.Core()
        core.get_property("CPU", "FULL_DEVICE_NAME")
        return core
    except (ImportError, RuntimeError):
        return None
    finally:
        if sys.modules[_CONVERTER] is None:
            del sys.modules[_CONVERTER]


def _checksum(context: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(context.encode())).to_bytes(4)


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "eigenfaces")  # noqa: PTH111
