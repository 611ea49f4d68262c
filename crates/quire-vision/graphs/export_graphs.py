"""Makes the two weightless Table Transformer graphs that lie beside this file.

A graph's weights are ONNX external data that point into Microsoft's own model.safetensors, so users need neither
PyTorch nor a copy of ours. Run it with torch 2.10, transformers 5.17, timm and onnx installed.
"""

import io
import json
from importlib import import_module
from pathlib import Path
from typing import Any

onnx, torch, transformers, hub = map(import_module, ["onnx", "torch", "transformers", "huggingface_hub"])

REVISIONS = {
    "detection": "2357cbe2b5a5d1c03e54f32764f06058933b65ab",
    "structure-recognition": "f4d4bdc85c3fe4b1fa49658882a5d38bbdd0f343",
}
WEIGHTS = "model.safetensors"


def export(folder: Path) -> Any:
    settings = json.loads((folder / "config.json").read_text())
    config = transformers.TableTransformerConfig(**(settings | {"use_pretrained_backbone": False, "dilation": False}))
    model = transformers.TableTransformerForObjectDetection.from_pretrained(folder, config=config).eval()
    whole = model.forward
    model.forward = lambda pixels: whole(pixels).to_tuple()[:2]
    graph = io.BytesIO()
    torch.onnx.export(
        model,
        (torch.rand(1, 3, 400, 600),),
        graph,
        input_names=["pixel_values"],
        output_names=["logits", "pred_boxes"],
        dynamic_axes={"pixel_values": {2: "height", 3: "width"}},
        # Folding would transpose weights, which could then not be found in the file.
        do_constant_folding=False,
        dynamo=False,
        opset_version=17,
    )
    return onnx.load_from_string(graph.getvalue())


def point_into(model: Any, weights: bytes) -> None:
    data_start = 8 + int.from_bytes(weights[:8], "little")
    tensors = [entry for name, entry in json.loads(weights[8:data_start]).items() if name != "__metadata__"]
    spans = [[data_start + offset for offset in tensor["data_offsets"]] for tensor in tensors]
    offsets = {weights[start:end]: start for start, end in spans}
    for tensor in model.graph.initializer:
        onnx.external_data_helper.set_external_data(tensor, WEIGHTS, offsets[tensor.raw_data], len(tensor.raw_data))
        tensor.ClearField("raw_data")
    for node in model.graph.node:
        node.ClearField("doc_string")


def main() -> None:
    for name, revision in REVISIONS.items():
        for file in ("config.json", WEIGHTS):
            path = Path(hub.hf_hub_download(f"microsoft/table-transformer-{name}", file, revision=revision))
        model = export(path.parent)
        point_into(model, path.read_bytes())
        Path(__file__).with_name(f"table-{name}.onnx").write_bytes(model.SerializeToString())


if __name__ == "__main__":
    main()
