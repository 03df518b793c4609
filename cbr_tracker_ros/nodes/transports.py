"""Which Fast DDS profile a process starts with. Other middlewares ignore it."""

import os
from collections.abc import Mapping
from pathlib import Path

from ament_index_python import get_package_share_path

# Fast DDS reads the first name from Kilted on, and the second before.
_PROFILE_VARIABLES = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE")
_ROOMY = 4 << 20  # Linux doubles this, which holds one 1920x1080 colour image.
_AMPLE = 32 << 20  # what the profile asks for


def largest_socket_buffer() -> int:
    """In bytes. Some containers hide the setting."""
    setting = Path("/proc/sys/net/core/rmem_max")
    return int(setting.read_text()) if setting.exists() else 0


def profile_variables(environment: Mapping[str, str], largest_buffer: int) -> dict[str, str]:
    """What to add to the environment: nothing, if the user has chosen a profile or transports.

    In shared memory an image must fit the sender's segment, but over UDP it must fit the receiver's buffer.
    """
    if any(map(environment.get, (*_PROFILE_VARIABLES, "FASTDDS_BUILTIN_TRANSPORTS"))):
        return {}
    return dict.fromkeys(_PROFILE_VARIABLES, profile("large_sockets" if largest_buffer >= _ROOMY else "shared_memory"))


def choose_profile() -> None:
    os.environ.update(profile_variables(os.environ, largest_socket_buffer()))


def profile(name: str) -> str:
    return str(get_package_share_path("cbr_tracker_ros") / "config" / f"{name}.xml")


def remedy_for_losses() -> str:
    if largest_socket_buffer() < _AMPLE:
        return f"run `sudo sysctl net.core.rmem_max={_AMPLE}` here, and start these nodes again"
    return f"start the driver and these nodes with {_PROFILE_VARIABLES[1]}={profile('shared_memory')}"
