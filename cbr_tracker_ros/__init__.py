"""Face and object tracking with a memory of cases. The Python API is in `cbr_tracker_ros.core`."""

from pkgutil import extend_path

# In the checkout's folder this source package would hide the built one, which holds `msg` and `srv`.
__path__ = extend_path(__path__, __name__)
