extends Node
## Plays a heartbeat that gets faster as the nearest stalker's path to the player gets shorter.

## The heartbeat starts when that path is this many cells long.
const EARSHOT: float = 12.0
const SLOWEST_SECONDS: float = 1.1
const FASTEST_SECONDS: float = 0.3

@export var level: Level

var _since_beat: float = 0.0


func _physics_process(delta: float) -> void:
	_since_beat += delta
	var nearest: float = INF
	for stalker: Stalker in level.get_zombies():
		var cell: Vector2i = level.grid.world_to_cell_3d(stalker.position)
		nearest = minf(nearest, stalker.navigator.get_distance(cell))
	if nearest > EARSHOT or level.state != Level.State.PLAYING:
		return
	if _since_beat >= lerpf(FASTEST_SECONDS, SLOWEST_SECONDS, nearest / EARSHOT):
		_since_beat = 0.0
		level.sounds.play(&"Heartbeat")
