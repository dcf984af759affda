class_name Maze
extends Level
## The player must reach the exit. Stalkers wait all over the maze, another spawns every ten
## seconds, and one hit ends the game.

const STALKER: PackedScene = preload("../zombies/stalker.tscn")
## A stalker spawns between these two straight-line distances from the player, in cells.
const SPAWN_RING: Vector2 = Vector2(3.0, 6.0)
## The stalkers' speeds are in cells per second.
const FIRST_SPEED: float = 1.9
const SPEED_PER_WAVE: float = 0.15
const TOP_SPEED: float = 3.2
## A stalker catches the player within this many cells.
const CATCH_DISTANCE: float = 0.4
const SLEEPERS: int = 16
## A sleeping stalker wakes when its path to the player is this short, in cells.
const WAKING_DISTANCE: float = 5.0

var sleepers: Array[Stalker] = []

@onready var generator: MazeGenerator = $MazeGenerator
@onready var exit: Area3D = $Exit
## This navigator moves nothing. It gives the distance from any cell to the exit.
@onready var _way_out: MazeNavigator = $WayOut/MazeNavigator


func _enter_tree() -> void:
	super()
	# A parent enters the tree first, so the seed is set before the generator makes its first maze.
	($MazeGenerator as MazeGenerator).seed = randi()


func _ready() -> void:
	super()
	exit.position = grid.cell_to_world_3d(generator.get_exit())
	_way_out.set_goal_cells([generator.get_exit()])
	place_player(grid.cell_to_world_3d(generator.get_entrance()))
	for index: int in SLEEPERS:
		sleepers.append(
			_add_stalker(grid.get_random_cell(generator.get_entrance(), SPAWN_RING.y, 1000.0))
		)
		sleepers[-1].navigator.speed = 0.0


func _physics_process(delta: float) -> void:
	super(delta)
	sleepers.assign(sleepers.filter(_sleeps_on))


func get_goals() -> PackedVector3Array:
	return [exit.position]


func get_progress_text() -> String:
	return "EXIT  %.0f m" % (_way_out.get_distance(get_player_cell()) * grid.cell_size)


func _on_spawn_timer_timeout() -> void:
	if state != State.PLAYING:
		return
	_add_stalker(grid.get_random_cell(get_player_cell(), SPAWN_RING.x, SPAWN_RING.y))
	sounds.play(&"Growl")
	start_wave()


func _add_stalker(cell: Vector2i) -> Stalker:
	var stalker: Stalker = STALKER.instantiate()
	stalker.health = 1.0
	stalker.damage = Player.MAX_HEALTH
	add_zombie(stalker, cell)
	stalker.navigator.diagonal_mode = MazeNavigator.DIAGONAL_MODE_NEVER
	stalker.navigator.speed = _get_speed()
	stalker.navigator.catch_distance = CATCH_DISTANCE
	stalker.navigator.stop_distance = CATCH_DISTANCE * 0.9
	return stalker


func _get_speed() -> float:
	return minf(FIRST_SPEED + SPEED_PER_WAVE * wave, TOP_SPEED)


## Wakes a stalker that is near the player. It is untyped because it may have been freed.
func _sleeps_on(sleeper: Variant) -> bool:
	if not is_instance_valid(sleeper):
		return false
	var stalker: Stalker = sleeper
	if stalker.navigator.get_distance(grid.world_to_cell_3d(stalker.position)) > WAKING_DISTANCE:
		return true
	stalker.navigator.speed = _get_speed()
	sounds.play(&"Growl")
	return false


func _on_exit_body_entered(_player: Node3D) -> void:
	finish(State.WON)
