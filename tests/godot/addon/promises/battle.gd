## Plays the game that a release records, up to a moment at which everything is under way.
##
## The records of every release are checked against the places here. Add to them, and change none.

const Battlefield = preload("battlefield.gd")

const GOAL = Vector2(20, 3)
## The patrol has passed the first of these at the save.
const ROUTE = [Vector2(5, 9), Vector2(10, 13), Vector2(18, 9)]
const POST = Vector2(3, 26)
const NOISE = Vector2(20, 26)
## Agents sleep only far from all that moves.
const CAMP = Vector2(16, 57)
## The fliers cross this to their goal, and there is no way round.
const WATER = Rect2(38, 14, 10, 10)
const ISLAND = Rect2(42, 18, 2, 2)
## The player is shut in here. The horde's only way in is through the door.
const PEN = Rect2(36, 0, 12, 12)
const YARD = Rect2(42, 0, 6, 6)
const DOOR = Rect2(36, 2, 6, 2)
## Each has its start, its end, its cost and whether it leads both ways.
const LINKS = [
	[Vector2(3, 51), Vector2(11, 51), 1.5, true],
	[Vector2(25, 11), Vector2(33, 11), 2.5, false],
]
const FIGHT = Vector2(43, 44)
## The two dancers stand this far to either side of the stage. The first waves once.
const STAGE = Vector2(24, 44)
const DANCER_OFFSET = Vector2(2, 0)
const SLOW = 0.25
## What is left of each timed effect at the save.
const EFFECT_SECONDS = 1.0

## The ids of each group of agents, by its name.
var groups := {}

var _test: TestCase
var _field: Battlefield


func _init(test: TestCase, field: Battlefield) -> void:
	_test = test
	_field = field


func play() -> void:
	var army: Node = _field.crowds.Army
	if _field.grid:
		_edit_cells()
	_spawn_groups()
	army.order_chase(groups.swinger, _field.dummy)
	army.order_hold(groups.holder)
	while (await army.agents_attacked)[0] != _field.dummy:
		pass
	# The save comes 0.4 s before the swinger's next blow, which is in the middle of its wind-up.
	await _wait(Battlefield.SWING_INTERVAL - 0.4 - 1.6)
	_give_orders()
	await _wait(1.1)
	_start_effects(0.5)
	await _wait(0.45)
	army.knock_back(groups.thrown[0], _field.space.at(0, 12))
	_field.crowds.Dancers.play_agents_animation(groups.waves_once, &"Wave")
	await _wait(0.05)
	army.damage(groups.dying[0], 100.0)


func _edit_cells() -> void:
	var grid := _field.grid
	if not grid.colliders:
		_field.cells_in(Battlefield.WALL).map(grid.set_solid)
	_field.cells_in(PEN).map(grid.set_solid)
	for cell in _field.cells_in(WATER):
		grid.set_cell_layers(cell, 2)
	for cell in _field.cells_in(YARD) + _field.cells_in(ISLAND):
		grid.set_solid(cell, false)
	for cell in _field.cells_in(DOOR).filter(grid.is_solid):
		grid.set_breakable(cell, 2.0)
	for link in LINKS:
		grid.add_link(_field.cell_at(link[0]), _field.cell_at(link[1]), link[2], link[3])
	grid.set_cost(_field.cell_at(Vector2(23, 7)), 12.5)
	grid.set_cost(_field.cell_at(Vector2(25, 7)), 0.5)
	grid.set_cell_layers(_field.cell_at(Vector2(27, 7)), 1 << 20 | 1)
	if grid.colliders:
		grid.set_height(_field.cell_at(Vector2(13, 1)), 9.0)


func _spawn_groups() -> void:
	_spawn("movers", "Army", Battlefield.Kind.SOLDIER, Vector2(2, 2), 3)
	_spawn("patrol", "Army", Battlefield.Kind.SOLDIER, Vector2(2, 9), 1)
	_spawn("chaser", "Army", Battlefield.Kind.SOLDIER, Vector2(2, 18), 1)
	_spawn("holder", "Army", Battlefield.Kind.SOLDIER, POST, 1)
	_spawn("listeners", "Army", Battlefield.Kind.SENTRY, NOISE - Vector2(8, 0), 2)
	_spawn("sleepers", "Army", Battlefield.Kind.SENTRY, CAMP, 4)
	_spawn("fliers", "Army", Battlefield.Kind.FLIER, Vector2(34, 16), 2)
	_spawn("swinger", "Army", Battlefield.Kind.SWINGER, Battlefield.DUMMY - Vector2(1, 0), 1)
	_spawn("frozen", "Army", Battlefield.Kind.SOLDIER, Vector2(2, 32), 1)
	_spawn("slowed", "Army", Battlefield.Kind.SOLDIER, Vector2(2, 35), 1)
	_spawn("thrown", "Army", Battlefield.Kind.SOLDIER, Vector2(30, 33), 1)
	_spawn("dying", "Army", Battlefield.Kind.SENTRY, Vector2(2, 39), 1)
	_spawn("gone", "Army", Battlefield.Kind.SOLDIER, Vector2(8, 39), 1)
	_field.crowds.Army.despawn(groups.gone[0])
	_spawn("horde", "Horde", 0, Vector2(29, 3), 4)
	_spawn("tinted", "Extras", 0, Vector2(2, 45), 2)
	_spawn("corpse", "Extras", 0, Vector2(12, 45), 1)
	_spawn("waves_once", "Dancers", 0, STAGE - DANCER_OFFSET, 1)
	_spawn("waves_on", "Dancers", 0, STAGE + DANCER_OFFSET, 1)
	if _field.grid:
		_spawn("fighters", "Army", Battlefield.Kind.FIGHTER, FIGHT - Vector2(0, 1), 3)
		_spawn("raiders", "Raiders", 0, FIGHT + Vector2(0, 1), 3)


func _give_orders() -> void:
	var army: Node = _field.crowds.Army
	army.order_move(groups.movers, _field.at(GOAL))
	army.order_route(groups.patrol, ROUTE.map(_field.at))
	army.order_chase(groups.chaser, _field.quarry)
	army.order_move(groups.fliers, _field.at(ISLAND.get_center()))
	army.order_move(groups.frozen + groups.slowed, _field.at(Vector2(18, 33.5)))


## The save follows in `seconds`.
func _start_effects(seconds: float) -> void:
	var army: Node = _field.crowds.Army
	var extras: Node = _field.crowds.Extras
	army.make_noise(_field.at(NOISE), 9.0 * _field.space.unit)
	army.set_agents_speed_scale(groups.slowed, SLOW)
	army.set_agents_speed_scale(groups.frozen + groups.slowed, 0.0, EFFECT_SECONDS + seconds)
	extras.set_agents_tint([groups.tinted[1]], Color.GREEN)
	extras.set_agents_tint(groups.tinted, Color.RED, EFFECT_SECONDS + seconds)
	extras.damage(groups.corpse[0], 100.0)
	_field.crowds.Dancers.play_agents_animation(groups.waves_on, &"Wave", true)


## They stand in a row along X, a metre apart.
func _spawn(group: String, crowd: String, kind: int, first: Vector2, count: int) -> void:
	var places := range(count).map(func(index): return _field.at(first + Vector2(index, 0)))
	groups[group] = _field.crowds[crowd].spawn_many(places, kind)


func _wait(seconds: float) -> void:
	await _test.physics_frames(roundi(seconds * Engine.physics_ticks_per_second))
