"""Save and restore what the parts of a strategy have learned."""

import numpy as np

from kgcrawl.arrays import Array


class Checkpointable:
    """An object whose learned state can be saved as plain arrays.

    `checkpointed` names the attributes that hold it: arrays, numbers, or other checkpointable objects.
    """

    checkpointed: tuple[str, ...] = ()

    def state(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for name in self.checkpointed:
            value = getattr(self, name)
            if isinstance(value, Checkpointable):
                arrays |= {f"{name}.{inner}": array for inner, array in value.state().items()}
            else:
                arrays[name] = np.asarray(value)
        return arrays

    def restore(self, arrays: dict[str, Array]) -> None:
        for name in self.checkpointed:
            if isinstance(part := getattr(self, name), Checkpointable):
                part.restore({k.removeprefix(f"{name}."): v for k, v in arrays.items() if k.startswith(f"{name}.")})
            else:
                setattr(self, name, arrays[name] if arrays[name].ndim else arrays[name].item())
