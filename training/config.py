"""The settings of a network and of its training. The defaults are the edge size."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    #: Filters and LSTM units. The paper has 300.
    width: int = 32
    #: The two fully connected layers of each cascade and of the discriminator. The paper has 300 and 150.
    dense_widths: tuple[int, int] = (64, 32)
    #: One linear layer that narrows each token for all the cascades, or 0 for none, as in the paper.
    projection: int = 48
    #: Read [u + v, |u - v|] of the pooled texts, where the paper reads [u, v].
    symmetric: bool = True
    #: This much of the static cosine is added to each logit, so that text of an unseen kind falls back on it.
    cosine_weight: float = 8
    dropout: float = 0.1
    batch_norm: bool = False
    max_tokens: int = 64


@dataclass(frozen=True, kw_only=True)
class FitConfig:
    epochs: int = 10
    #: Stop after this many epochs with no better development loss.
    patience: int = 3
    batch_size: int = 64
    learning_rate: float = 3e-3
    weight_decay: float = 0.02
    #: How much each cascade's own loss counts beside the discriminator's.
    head_weight: float = 0.3
    seed: int = 0


PAPER_NETWORK = NetworkConfig(
    width=300, dense_widths=(300, 150), projection=0, symmetric=False, cosine_weight=0, batch_norm=True
)
