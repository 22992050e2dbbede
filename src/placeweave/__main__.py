"""The `placeweave` program: the command line, in a process that is set up to start quickly."""

import gc
import os

# Most objects here come from imports and last, so looking for cycles among them only takes time.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def run() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Pydantic would look through every installed package for them.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from placeweave.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
