class_name Waves
extends Timer
## Sends a wave at each timeout. A wave has more horde agents, stalkers and a pack of hunters.

const STALKER: PackedScene = preload("../zombies/stalker.tscn")
const HUNTER: PackedScene = preload("../zombies/hunter.tscn")

const SPAWNS_PER_TICK: int = 50
const HORDE_DISTANCE: float = 26.0
const MOST_STALKERS: int = 8
const MOST_HUNTERS: int = 6
## Stalkers and hunters spawn between these two distances from the player, in cells.
const SPAWN_RING: Vector2 = Vector2(40.0, 55.0)

@export var town: Town
## Each wave brings the horde up to its size. The last size is repeated.
@export var horde_sizes: PackedInt32Array = [500, 1000, 2000, 3500, 5500, 8000, 12000]

var _left_to_spawn: int = 0


func _physics_process(_delta: float) -> void:
	var count: int = mini(_left_to_spawn, SPAWNS_PER_TICK)
	if count > 0 and town.state == Level.State.PLAYING:
		_left_to_spawn -= count
		town.horde.reinforce(count, town.get_bounds(), HORDE_DISTANCE)


func start_next() -> void:
	if town.state != Level.State.PLAYING:
		return
	town.start_wave()
	_left_to_spawn = horde_sizes[mini(town.wave, horde_sizes.size()) - 1] - town.horde.get_count()
	for index: int in mini(town.wave + 1, MOST_STALKERS) - _count(&"stalker"):
		town.add_zombie(STALKER.instantiate(), _pick_distant_cell())
	_send_hunters(mini(town.wave + 2, MOST_HUNTERS) - _count(&"hunter"))


## The hunters spawn together, and each is assigned a different side of the player.
func _send_hunters(count: int) -> void:
	var spawn_cell: Vector2i = _pick_distant_cell()
	var to_spawn: Vector2 = Vector2(spawn_cell - town.get_player_cell())
	for index: int in count:
		var hunter: Hunter = HUNTER.instantiate()
		hunter.side = to_spawn.angle() + TAU * index / count
		town.add_zombie(hunter, town.grid.get_random_cell(spawn_cell, 0.0, 4.0))


func _pick_distant_cell() -> Vector2i:
	return town.grid.get_random_cell(town.get_player_cell(), SPAWN_RING.x, SPAWN_RING.y)


func _count(kind: StringName) -> int:
	return town.get_zombies().filter(func(it: Zombie) -> bool: return it.kind == kind).size()
