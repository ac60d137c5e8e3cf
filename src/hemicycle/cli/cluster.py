"""Running on a Dask cluster that the user has started."""

from concurrent.futures import Executor

from hemicycle.cli.invocation import RESOURCES
from hemicycle.errors import InputError


def cluster_executor(address: str | None) -> Executor | None:
    """The workers of the scheduler at this address until the command ends, or None without one."""
    if not address:
        return None  # a client with no address would start a cluster of its own
    try:
        from distributed import Client
    except ModuleNotFoundError:
        raise InputError(
            "--scheduler needs Dask. Install it with: pip install 'hemicycle[cluster]'"
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    return RESOURCES.get().enter_context(client).get_executor(pure=False)
