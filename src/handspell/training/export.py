"""From a trained torch network to the ONNX that the base install reads."""

import logging
import warnings

import numpy as np
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

from handspell.core import ModelError
from handspell.runtime.engine import Exported


def export(network: torch.nn.Module, shape: tuple[int, ...]) -> Exported:
    """A network that takes one uint8 picture or clip of `shape`."""
    for name in ("torch.onnx", "torch.export", "onnxscript"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about torch's own insides.
        try:
            program = torch.onnx.export(network.eval(), (torch.zeros(1, *shape, dtype=torch.uint8),), verbose=False)
            assert program
            ClearMetadataAndDocStringPass()(program.model)  # Those hold stack traces, with this machine's paths.
            return Exported(np.frombuffer(program.model_proto.SerializeToString(), np.uint8))
        except (torch.onnx.OnnxExporterError, ValueError) as error:
            raise ModelError("this network cannot be exported to ONNX for OpenVINO; choose another backbone") from error
