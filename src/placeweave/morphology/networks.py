"""The two regression networks: an MLP on metrics, and the paper's Latent-CNN."""

from itertools import pairwise

from torch import Tensor, nn

STAGE_CHANNELS = (32, 64, 128, 256)


def mlp(inputs: int, outputs: int) -> nn.Sequential:
    layers = [
        layer
        for before, after in pairwise((inputs, 128, 128, 64))
        for layer in (nn.Linear(before, after), nn.ReLU(), nn.Dropout(0.1))
    ]
    return nn.Sequential(*layers, nn.Linear(64, outputs))


def latent_cnn(channels: int, outputs: int, *, convolutions: int) -> nn.Sequential:
    """Four stages with channel attention, average pooling, and layers of 256, 128 and `outputs`.

    Appendix A.2 leaves open how deep a stage is. The first convolution of each halves the picture.
    """
    layers: list[nn.Module] = []
    for before, after in pairwise((channels, *STAGE_CHANNELS)):
        layers += _convolution(before, after, stride=2)
        for _ in range(convolutions - 1):
            layers += _convolution(after, after, stride=1)
        layers.append(SqueezeExcitation(after))
    return nn.Sequential(
        *layers,
        AveragePool(),
        nn.Linear(STAGE_CHANNELS[-1], 128),
        nn.ReLU(),
        nn.Dropout(0.5),
        nn.Linear(128, outputs),
    )


def _convolution(before: int, after: int, *, stride: int) -> list[nn.Module]:
    return [
        nn.Conv2d(before, after, 3, stride, padding=1, bias=False),
        nn.BatchNorm2d(after),
        nn.ReLU(inplace=True),
    ]


class AveragePool(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        # Written so, the gradient has channels last like all the others, and adds to them quickly.
        return x.permute(0, 2, 3, 1).sum((1, 2)) / (x.shape[2] * x.shape[3])


class SqueezeExcitation(nn.Module):
    """Channel attention (Hu, Shen and Sun 2018)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(
            AveragePool(),
            nn.Linear(channels, channels // 8),
            nn.ReLU(),
            nn.Linear(channels // 8, channels),
            nn.Sigmoid(),
        )

    def forward(self, x: Tensor) -> Tensor:
        gate: Tensor = self.gate(x)
        return x * gate[:, :, None, None]
