"""What the models see of each window."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap

from placeweave.arrays import Floats, Integers
from placeweave.morphology.neighbourhoods import Neighbourhoods


@dataclass(frozen=True, eq=False)
class Inputs:
    """A row for each window. The latents may lie on disk."""

    metrics: Floats
    latents: Floats

    def de_averaged(self, neighbourhoods: Neighbourhoods, chosen: Integers, file: Path) -> "Inputs":
        """The chosen windows less their neighbourhood means, with the latents kept in a file."""
        # An earlier array may still be mapped from this file, and must keep its own content.
        file.unlink(missing_ok=True)
        out = open_memmap(file, "w+", np.float16, (len(chosen), *self.latents.shape[1:]))
        return Inputs(
            neighbourhoods.deviations(self.metrics)[chosen],
            neighbourhoods.latent_deviations(self.latents, chosen, out),
        )
