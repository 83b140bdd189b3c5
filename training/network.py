"""The multi-cascaded network of Shakeel, Karim and Khan (2020), section 4.

Both texts of each pair go through a layer in one call: rows [0, n) are the left texts and [n, 2n) the right.
Padding is on the right, so a forward LSTM needs no mask until attention and pooling. Keras's own masking is
not used, because it exports as a slow Loop.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from paracade.features import Featurizer
from paracade.training.config import NetworkConfig
from paracade.training.frameworks import keras, tf

Tensor: TypeAlias = Any
DISCRIMINATOR = "discriminator"
CASCADES = ("cnn_attention", "lstm", "lstm_attention")
#: A second discriminator that reads no features, to show what they add.
CONTROL = "control"
# The cosine at which a pair is about as likely a duplicate as not.
_EVEN_COSINE = 0.8


def build_network(
    config: NetworkConfig, featurizer: Featurizer, features: NDArray[np.float32], *, control: bool = False
) -> Any:
    """Figure 1. It gives a logit for each head, by name; `features` is a sample to standardise them by."""
    inputs = {
        "tokens": keras.Input((None, featurizer.embedder.token_width), name="tokens"),
        "cosines": keras.Input((None, None), name="cosines"),
        "mask": keras.Input((None, 1), name="mask"),
    }
    outputs = _cascades(config, **inputs)
    learned = [keras.ops.stop_gradient(x) if config.independent else x for x in outputs.values()]
    extra = []
    if featurizer.feature_names:
        inputs["features"] = keras.Input((len(featurizer.feature_names),), name="features")
        extra = [Standardise(features, name="standardise")(inputs["features"])]
    if extra and config.feature_filters:
        # A convolution over one position whose channels are the features.
        extra = [keras.layers.Dense(config.feature_filters, activation="relu", name="feature_cnn")(extra[0])]
    for name, read in {DISCRIMINATOR: learned + extra, **({CONTROL: learned} if control else {})}.items():
        outputs[name] = _fully_connected(keras.layers.Concatenate()(read), config, name)
    heads = sorted(outputs, key=lambda name: name != DISCRIMINATOR)
    logits = {name: keras.layers.Dense(1, name=name)(outputs[name]) for name in heads}
    if config.cosine_weight and config.cosine_feature in featurizer.feature_names:
        at = featurizer.feature_names.index(config.cosine_feature)
        prior = config.cosine_weight * (inputs["features"][:, at : at + 1] - _EVEN_COSINE)
        logits = {name: logit if name == CONTROL else logit + prior for name, logit in logits.items()}
    return keras.Model(inputs, logits)


def split_at_pooling(network: Any) -> tuple[Any, Any]:
    """The part that reads tokens, and the part that reads its pooled vectors and any features."""
    pooled = [layer.output for layer in network.layers if isinstance(layer, Pooling)]
    tokens = {name: tensor for name, tensor in network.input.items() if name != "features"}
    features = [tensor for name, tensor in network.input.items() if name == "features"]
    return keras.Model(tokens, pooled), keras.Model(pooled + features, network.output)


def _cascades(config: NetworkConfig, tokens: Tensor, cosines: Tensor, mask: Tensor) -> dict[str, Tensor]:
    """Figure 2."""
    if config.projection:
        tokens = TokenDense(config.projection, use_bias=False, name="projection")(tokens)

    def lstm(name: str) -> Any:
        # cuDNN's operators cannot be exported, so they stay out even where there is a GPU.
        return keras.layers.LSTM(config.width, return_sequences=True, use_cudnn=False, name=name)

    def attend(states: Tensor) -> Tensor:
        return SoftAttention(config.cosine_attention)(states, cosines)

    def head(states: Tensor, name: str) -> Tensor:
        return _fully_connected(Pooling(config.symmetric)(states, mask), config, name)

    unigrams = TokenDense(config.width, activation="relu", name="cnn_unigrams")(tokens)
    bigrams = Bigrams(config.width, name="cnn_bigrams")(attend(unigrams))
    attended = lstm("lstm_after")(attend(lstm("lstm_before")(tokens)))
    return {
        "cnn_attention": head(bigrams, "cnn_attention"),
        "lstm": head(lstm("lstm_plain")(tokens), "lstm"),
        "lstm_attention": head(attended, "lstm_attention"),
    }


def _fully_connected(x: Tensor, config: NetworkConfig, name: str) -> Tensor:
    def regularise(x: Tensor, step: int) -> Tensor:
        x = keras.layers.Dropout(config.dropout)(x)
        return (
            keras.layers.BatchNormalization(momentum=0.9, name=f"{name}_norm{step}")(x)
            if config.batch_norm
            else x
        )

    x = regularise(x, 0) if config.batch_norm else x
    for step, width in enumerate(config.dense_widths, 1):
        x = regularise(keras.layers.Dense(width, activation="relu", name=f"{name}_dense{step}")(x), step)
    return x


class TokenDense(keras.layers.Dense):  # type: ignore[misc]
    """A convolution with kernel size 1. Dense itself would export as a product between two reshapes."""

    def call(self, states: Tensor) -> Tensor:
        product = tf.matmul(states, tf.convert_to_tensor(self.kernel))
        return self.activation(product + self.bias if self.use_bias else product)


class SoftAttention(keras.layers.Layer):  # type: ignore[misc]
    """Each state beside what it attends to in the other text, their difference and their product."""

    def __init__(self, cosine_weight: float, **options: Any) -> None:
        super().__init__(**options)
        self.cosine_weight = cosine_weight

    def call(self, states: Tensor, cosines: Tensor) -> Tensor:
        # Padding has a cosine far below -1, which masks it either way.
        bias = self.cosine_weight * cosines if self.cosine_weight else tf.minimum(cosines + 2.0, 0.0)
        left, right = tf.split(states, 2)
        others = tf.concat([right, left], axis=0)
        logits = tf.matmul(states, others, transpose_b=True) * states.shape[-1] ** -0.5
        attended = tf.matmul(tf.nn.softmax(logits + bias), others)
        return tf.concat([states, attended, states - attended, states * attended], axis=-1)


class Bigrams(keras.layers.Layer):  # type: ignore[misc]
    """A convolution with kernel size 2, as one product and a shift, which onnxruntime runs untransposed."""

    def __init__(self, width: int, **options: Any) -> None:
        super().__init__(**options)
        self.this = TokenDense(width, name="this")
        self.previous = TokenDense(width, use_bias=False, name="previous")

    def build(self, states_shape: tuple[int, ...]) -> None:
        self.this.build(states_shape)
        self.previous.build(states_shape)

    def call(self, states: Tensor) -> Tensor:
        shifted = tf.pad(self.previous(states)[:, :-1], [[0, 0], [1, 0], [0, 0]])
        return tf.nn.relu(self.this(states) + shifted)


class Pooling(keras.layers.Layer):  # type: ignore[misc]
    """Each text's maximum and mean, joined for the pair. Every text has a token."""

    def __init__(self, symmetric: bool, **options: Any) -> None:
        super().__init__(**options)
        self.symmetric = symmetric

    def call(self, states: Tensor, present: Tensor) -> Tensor:
        weights = present / tf.reduce_sum(present, axis=1, keepdims=True)
        mean = tf.squeeze(tf.matmul(weights, states, transpose_a=True), axis=1)
        peak = tf.reduce_max(states + (present - 1.0) * 1e4, axis=1)
        u, v = tf.split(tf.concat([peak, mean], axis=-1), 2)
        return tf.concat([u + v, tf.abs(u - v)] if self.symmetric else [u, v], axis=-1)


class Standardise(keras.layers.Layer):  # type: ignore[misc]
    def __init__(self, sample: NDArray[np.float32], **options: Any) -> None:
        super().__init__(**options)
        # The floor keeps a feature that hardly varied in training from swamping the rest later.
        self.mean = keras.Variable(sample.mean(axis=0), trainable=False, name="mean")
        self.scale = keras.Variable(1 / np.maximum(sample.std(axis=0), 0.1), trainable=False, name="scale")

    def call(self, features: Tensor) -> Tensor:
        return (features - self.mean) * self.scale
