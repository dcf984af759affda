extends TestCase
## The base of the weapons' tests. Each runs in 3D and in 2D, with lengths in metres.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Shapes := preload("res://tests/harness/shapes.gd")

var space: Crowds.Space
var grid: NavGrid


## Calls `body` once in each dimension, on a new grid of 80 by 80 cells around the origin.
func in_both(body: Callable) -> void:
	for each in Crowds.spaces(self):
		space = each
		grid = space.grid(80, 80)
		grid.region = Rect2i(-40, -40, 80, 80)
		await body.call()
		for child in get_children():
			child.free()


## Returns a crowd with one agent at each of `points`. They have 100 health, and do not walk.
func stand(points: Array, kind := {}, properties := {}) -> Node:
	var kinds := [
		space.kind(
			kind.merged(
				{speed = 0.0, health = 100.0, radius_variation = 0.0, speed_variation = 0.0}
			)
		)
	]
	var crowd := space.crowd(properties.merged({kinds = kinds}))
	crowd.spawn_many(points.map(func(point): return space.at(point[0], point[1])))
	return crowd


func build_wall(x: int) -> void:
	for y in range(-40, 40):
		grid.set_solid(Vector2i(x, y), true)


func run(seconds: float, before_step := func(): pass) -> void:
	for tick in roundi(seconds / Crowds.TICK):
		before_step.call()
		grid.get_crowd_world().step(Crowds.TICK)


## Returns the health of each living agent, in the order in which they were spawned.
func healths(crowd: Node) -> Array:
	var ids: PackedInt64Array = crowd.get_ids()
	ids.sort()
	return Array(ids).map(crowd.get_agent_health)


func metres(point: Variant) -> Vector2:
	return Vector2(point.x, point.z) if point is Vector3 else point / space.unit


func effect(properties: Dictionary) -> CrowdEffect:
	return Shapes.with(CrowdEffect.new(), properties)
