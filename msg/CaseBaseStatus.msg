uint32 cases  # shipped and learned
uint32 clusters
uint32 pending_views  # doubtful views that wait for the next update
float32 success_rate  # share of recent frames that the cases covered, 0..1
