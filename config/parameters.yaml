# Every parameter at its default. Change a copy, and launch with params_file:=COPY.

/**:
  ros__parameters:
    # Configure and activate at once. Turn it off for a lifecycle manager.
    autostart: true

/**/camera:
  ros__parameters:
    # A video, a folder of frames, a device, or an rtsp:// or http:// camera. Empty: subscribe to image_raw.
    source: ""
    # Play a file again when it ends.
    loop: false
    # For images that have no frame_id, nor a calibration with one.
    frame_id: "camera_optical_frame"
    # Which topic to read. With auto, it is image_raw/compressed while image_raw is silent or loses images.
    transport: "auto"

/**/tracker:
  ros__parameters:
    # The tracker that follows each target.
    tracker: "fused"
    # Faces are found by the detector; an object needs a first box.
    target: "face"
    # Targets followed at once. Each costs processor time.
    max_targets: 32
    # People out of view who keep their id for a return. Each costs about 20 kB.
    max_absent: 128
    # Seconds between searches for new faces. Longer is cheaper, and finds them later.
    scan_interval: 0.2
    # The detector's score from which a face starts a track. Higher gives fewer false faces, and finds some later.
    min_score: 0.7
    # The square root of the target's width times its height, in metres; the distance grows with it. 0 takes a face as
    # 0.155 m, and an object's size as unknown.
    target_size: 0.0
    # The images are rectified, so the calibration's P holds for them, and not K and D.
    rectified: false
    # The depth image shows the colour image's view, whatever its frame_id and shape.
    depth_aligned: false
    # The TF frame for poses and velocities, such as odom, for a camera that moves. Empty: the image's frame.
    fixed_frame: ""
    # X,Y,W,H of a target to follow from the first image, as with tracker/init.
    first_box: ""
    # Seconds without an image after which targets are lost, or two frames if longer. Higher warns a robot later.
    image_timeout: 0.6
    # The prefix of the manager's topics. Several trackers may name the same one.
    manager: "casebase"

/**/detector:
  ros__parameters:
    # The smallest face to look for, as a share of the image's height. Twice as large costs a quarter.
    smallest_face: 0.05
    # By how many degrees people appear turned clockwise in the image. With auto, the faces tell.
    rotation: "auto"

/**/casebase:
  ros__parameters:
    # The case base's SQLite file. Empty: $ROS_HOME/cbr_tracker_ros/casebase.db.
    store: ""
    # Write what automatic maintenance learns, pictures of faces included, to the store.
    autosave: false
    # Give a key to people who have no name, and learn their faces. Off: enrolled people only.
    learn_strangers: true
    # Erase people without a name who have not been seen for this long. 0: never.
    forget_after_days: 0.0
    # A track whose success rate is below this is learned from. Higher learns sooner; 0 turns off all automatic
    # learning, of people too.
    min_success_rate: 0.9
    # The least used cases are deleted beyond this many; those of named people do not count. Higher remembers more
    # strangers; 0 lifts the cap.
    max_cases: 750
    # Doubtful views that wait for maintenance; the oldest make way. Higher takes 14 kB of memory a view.
    max_pending: 2000
