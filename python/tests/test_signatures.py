import inspect

import pytest
import raykiln

SCENE = raykiln.Scene({"object": [{"sphere": {}}]})


@pytest.mark.parametrize(
    "function", [raykiln.render, raykiln.animate, SCENE.render, SCENE.render_layers, SCENE.frames, SCENE.save]
)
def test_a_signature_lists_every_option(function):
    assert inspect.signature(function).parameters.keys() >= raykiln.Options.__annotations__.keys()
