cmake_minimum_required(VERSION 3.20)
project(cbr_tracker_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES geometry_msgs sensor_msgs std_msgs)

# The generator has installed the Python package with its top-level __init__.py; the subpackages join it.
file(GLOB subpackages RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS ${PROJECT_NAME}/*/__init__.py)
list(TRANSFORM subpackages REPLACE "/__init__.py" "")
install(DIRECTORY ${subpackages} DESTINATION "${PYTHON_INSTALL_DIR}/${PROJECT_NAME}" PATTERN __pycache__ EXCLUDE)

file(GLOB nodes RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS scripts/nodes/*)
install(PROGRAMS ${nodes} scripts/cbr-track DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS scripts/cbr-track DESTINATION bin)
install(DIRECTORY config examples launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
