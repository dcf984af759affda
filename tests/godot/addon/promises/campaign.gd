extends Node
## The nodes of a game that is recorded as one save of its CrowdWorld, and the play that leads up to
## that save. Lengths are in metres.
##
## The records of every release rely on the values here. Add to them, and change none.

const Crowds = preload("../../crowd/crowds.gd")
const Shapes = preload("res://tests/harness/shapes.gd")

const BODY = {radius = 0.35, speed = 3.0, health = 100.0, sight_range = 3.0, attack_damage = 1.0}
## Where each group of the army starts. They stand too far apart to notice each other.
const STARTS = {
	queued = [Vector2(2, 2)],
	patrol = [Vector2(2, 12)],
	formation = [Vector2(2, 17), Vector2(3, 17), Vector2(4, 17)],
	poisoned = [Vector2(2, 24)],
	dashing = [Vector2(2, 29)],
	shot = [Vector2(12, 34)],
	burning = [Vector2(20, 24)],
	rivals = [Vector2(28, 30), Vector2(29, 30)],
	thrown = [Vector2(20, 30)],
}
const QUEUE = [Vector2(10, 2), Vector2(10, 7)]
const PATROL = [Vector2(8, 12), Vector2(2, 12)]
const SLOTS = [Vector2(14, 16), Vector2(14, 18), Vector2(14, 20)]
const BUILDING = Vector2i(36, 36)
const DECK = Vector3(33, 3, 20)
const TOWER_TOP = Vector3(35, 7, 5)

var space: Crowds.Space
var grid := NavGrid.new()
var army: Node
## It piles up at the tower in 3D, and attacks the army's building in 2D.
var horde: Node
var gun: Node
var fire: Node
var world: CrowdWorld


func _init(test: TestCase, is_2d: bool) -> void:
	test.add(self)
	space = Crowds.spaces(test)[int(is_2d)]
	var level := space.marker(0, 0, self)
	Shapes.with(grid, {cell_size = space.unit, region = Rect2i(0, 0, 40, 40)})
	if not is_2d:
		level.add_child(Shapes.block(Vector3(0, -1, 0), Vector3(40, 0, 40)))
		level.add_child(Shapes.block(Vector3(30, 0, 0), Vector3(40, TOWER_TOP.y, 10)))
		level.add_child(Shapes.block(DECK - Vector3(3, 0.3, 3), DECK + Vector3(3, 0, 3)))
		grid.colliders = level
	level.add_child(grid)
	var kinds := [BODY, BODY.merged({fly_height = 2.0})].map(space.kind)
	army = space.crowd({name = "Army", kinds = kinds}, self)
	var piling := space.kind({radius = 0.35, pile_height = 8.0, attack_damage = 1.0})
	horde = space.crowd({name = "Horde", kinds = [piling], team = 1}, self)
	if not is_2d:
		horde.target = test.add(Crowds.marker(TOWER_TOP), self)
	gun = space.gun({speed = 5.0, damage = 7.0, lifetime = 5.0}, {name = "Gun"}, self)
	fire = space.zone(1.0, {name = "Fire", damage = 1.0, hit_interval = 1.0}, self)
	fire.position = space.chest(20, 24)
	world = grid.get_crowd_world()


## Plays up to a moment at which everything is under way. Returns the ids of each group.
func play() -> Dictionary:
	var groups := {}
	for group in STARTS:
		groups[group] = army.spawn_many(STARTS[group].map(at))
	if army is Node3D:
		groups.upstairs = army.spawn_many([DECK])
		groups.downstairs = army.spawn_many([DECK.slide(Vector3.UP)])
		groups.flier = army.spawn_many([at(Vector2(20, 37))], 1)
		horde.order_chase(horde.spawn_in_area(80, space.area(24, 1, 5, 8)), horde.target)
	else:
		grid.set_breakable(BUILDING, 5.0, army.team)
		horde.spawn(at(Vector2(BUILDING) + Vector2(0.5, 2)))
	run(3.0)
	army.order_move(groups.queued, at(QUEUE[0]))
	army.order_move(groups.queued, at(QUEUE[1]), true)
	army.order_route(groups.patrol, PATROL.map(at), true)
	army.order_formation(groups.formation, SLOTS.map(at), space.at(0, 1))
	var poison = Shapes.with(CrowdEffect.new(), {damage_per_second = 2.0, duration = 3.25})
	army.add_agents_effect(groups.poisoned, poison)
	army.set_agents_velocity(groups.dashing, [space.at(4, 0)], 2.25)
	army.set_agents_team([groups.rivals[0]], 2)
	army.set_agents_marker(groups.patrol, Color.GREEN)
	gun.fire([space.chest(2, 34)], [space.at(1, 0)])
	army.knock_back(groups.thrown[0], Vector3(0, 4, 0) if army is Node3D else Vector2.ZERO)
	run(0.25)
	return groups


func run(seconds: float) -> void:
	for tick in roundi(seconds / Crowds.TICK):
		world.step(Crowds.TICK)


func at(place: Vector2) -> Variant:
	return space.at(place.x, place.y)
