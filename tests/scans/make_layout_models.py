"""Makes two tiny graphs with the contract of Docling's Heron, one for each type of pixel. Needs onnx.

Each sees a heading and a picture at fixed shares of the page's size. The heading's score is the picture's
brightest level, so it passes only if the pixels arrive on the scale that their type calls for.
"""

from importlib import import_module
from pathlib import Path

onnx = import_module("onnx")
GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
layout ({pixel}[1, 3, 640, 640] images, int64[1, 2] orig_target_sizes)
    => (int64[1, 3] labels, float[1, 3, 4] boxes, float[1, 3] scores) {{
    labels = Constant <value = int64[1, 3] {{7, 6, 7}}> ()
    shares = Constant <value = float[1, 3, 4] {{0, 0.1, 1, 0.13, 0.1, 0.6, 0.5, 0.8, 0, 0.14, 1, 0.17}}> ()
    weights = Constant <value = float[1, 3] {{{white}, {white}, {faint}}}> ()
    size = Cast <to = 1> (orig_target_sizes)
    corners = Concat <axis = 1> (size, size)
    boxes = Mul (shares, corners)
    levels = Cast <to = 1> (images)
    brightest = ReduceMax <keepdims = 0> (levels)
    scores = Mul (weights, brightest)
}}
"""

for pixel, white in (("uint8", 255), ("float", 1)):
    text = GRAPH.format(pixel=pixel, white=0.9 / white, faint=0.3 / white)
    onnx.save(onnx.parser.parse_model(text), Path(__file__).with_name(f"layout-{pixel}.onnx"))
