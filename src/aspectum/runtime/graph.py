"""A network as a graph for ONNX Runtime. The graph holds no weights: those stay in safetensors."""

import io
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from aspectum.networks.batch import Batch
from aspectum.networks.passages import Tokens

if TYPE_CHECKING:
    from torch import nn

_WEIGHT = "network."


class GraphEngine:
    def __init__(self, graph: bytes, weights: Mapping[str, np.ndarray], threads: int) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        options.enable_mem_pattern = False  # no two batches have one shape
        listing, _, model = graph.partition(b"\n")
        names = listing.decode().split()
        self._weights = [
            onnxruntime.OrtValue.ortvalue_from_numpy(weights[name.removeprefix(_WEIGHT)])
            for name in names
        ]
        options.add_external_initializers(names, self._weights)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def prepare(self, tokens: Tokens) -> Tokens:
        return tokens

    def __call__(self, batch: Batch) -> Any:
        outputs = self._session.run(None, {n: _typed(getattr(batch, n)) for n in self._inputs})
        return outputs[0] if len(outputs) == 1 else tuple(outputs)


def _typed(array: np.ndarray) -> np.ndarray:
    return array.astype(np.int64, copy=False) if array.dtype.kind == "i" else array


def export(network: nn.Module, batch: Batch) -> bytes:
    """A line with the names of the weights that it needs, and then the graph.

    Raises if the module's Python makes choices by a tensor's values, which a trace would fix.
    """
    import onnx
    import torch

    class Flat(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.network = network

        def forward(self, *arrays: torch.Tensor) -> Any:
            return self.network(Batch(*arrays))

    arrays = tuple(torch.from_numpy(_typed(each)) for each in batch)
    axes = {
        name: {axis: f"{name}{axis}" for axis in range(1 if name == "vectors" else array.ndim)}
        for name, array in batch._asdict().items()
    }
    file: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        libraries = r"(?!(torch|transformers)\.)"  # theirs only check shapes
        warnings.filterwarnings("error", category=torch.jit.TracerWarning, module=libraries)
        # The newer exporter takes ten times as long, and unrolls an LSTM for one length.
        torch.onnx.export(
            Flat().eval(),
            arrays,
            file,
            dynamo=False,
            export_params=False,
            do_constant_folding=False,
            input_names=list(Batch._fields),
            dynamic_axes=axes,
            opset_version=17,
        )
    model = onnx.load_from_string(file.getvalue())
    weights = [each for each in model.graph.input if each.name.startswith(_WEIGHT)]
    for each in weights:
        kind = each.type.tensor_type
        slot = model.graph.initializer.add(name=each.name, data_type=kind.elem_type)
        slot.dims.extend(dim.dim_value for dim in kind.shape.dim)
        slot.data_location = onnx.TensorProto.EXTERNAL
        slot.external_data.add(key="location", value="given at run time")
        model.graph.input.remove(each)
    return " ".join(each.name for each in weights).encode() + b"\n" + model.SerializeToString()
