"""The edge model's and the SVM's settings, and the paper's for each of its corpora (sections 4 to 6)."""

from paracade.training.config import ELMO, FitConfig, InputConfig, NetworkConfig, Preset


def _paper(
    inputs: InputConfig, *, max_tokens: int, dropout: float, optimizer: str, batch_size: int
) -> Preset:
    network = NetworkConfig(
        width=300,
        dense_widths=(300, 150),
        projection=0,
        cosine_attention=0,
        symmetric=False,
        feature_filters=300,
        cosine_weight=0,
        independent=True,
        dropout=dropout,
        batch_norm=True,
        max_tokens=max_tokens,
    )
    fitting = FitConfig(
        epochs=100,
        patience=10,
        monitor="accuracy",
        batch_size=batch_size,
        optimizer=optimizer,
        learning_rate=0.002,
        head_weight=1,
        swap_texts=False,
    )
    return Preset(inputs, network, fitting)


_ALL_GROUPS = tuple(range(1, 11))

PRESETS = {
    "edge": Preset(network=NetworkConfig(lean=True)),
    # Of its network and its fitting, an SVM uses only the length, in words, and the seed.
    "svm": Preset(InputConfig(embedder="none"), NetworkConfig(max_tokens=64)),
    "quora": _paper(
        InputConfig(embedder="glove:glove.840B.300d.txt", groups=_ALL_GROUPS),
        max_tokens=40,
        dropout=0.1,
        optimizer="nadam",
        batch_size=256,
    ),
    "msrp": _paper(
        InputConfig(embedder=ELMO, groups=_ALL_GROUPS),
        max_tokens=25,
        dropout=0.5,
        optimizer="adam",
        batch_size=128,
    ),
    "pit": _paper(
        InputConfig(embedder=ELMO, groups=(1, 2, 3, 4), noisy=True),
        max_tokens=19,
        dropout=0.2,
        optimizer="adam",
        batch_size=128,
    ),
}
