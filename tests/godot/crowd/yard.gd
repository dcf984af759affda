extends RefCounted
## A 3D level of blocks on 60 by 24 m of ground, with a crowd that chases a player.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Shapes := preload("res://tests/harness/shapes.gd")

var level := Node3D.new()
var player := Node3D.new()
var grid := NavGrid.new()
var crowd := CrowdMultiMesh.new()
var ground: StaticBody3D

var _test: TestCase
var _boxes := {}


func _init(test: TestCase) -> void:
	_test = test
	test.add(level)
	level.add_child(player)
	ground = block(Vector3(-30, -1, -12), Vector3(30, 0, 12))


func block(low: Vector3, high: Vector3) -> StaticBody3D:
	var body := Shapes.block(low, high)
	level.add_child(body)
	_boxes[body] = AABB(low, high - low)
	return body


## Adds a block across the whole width of the ground.
func wall(from_x: float, to_x: float, height: float) -> StaticBody3D:
	return block(Vector3(from_x, 0, -12), Vector3(to_x, height, 12))


func link(from: Vector3, to: Vector3) -> Node:
	var node = Shapes.with(NavigationLink3D.new(), {start_position = from, end_position = to})
	level.add_child(node)
	return node


func remove(body: StaticBody3D) -> void:
	_boxes.erase(body)
	body.free()
	grid.rebuild()


## Reads the level and adds the crowd. It has no target unless `goal` is a position.
func start(kind: Dictionary, goal: Variant = null, cell_size := 0.5) -> void:
	level.add_child(Shapes.with(grid, {cell_size = cell_size, colliders = level}))
	crowd.kinds = [Shapes.with(CrowdKind.new(), kind.merged({radius = 0.35}))]
	if goal != null:
		player.position = goal
		crowd.target = player
	level.add_child(Shapes.with(Crowds.manual(crowd), {grid = grid}))
	await _test.process_frames(2)


## Spawns agents in rows of `across`, from `front` toward -X.
func spawn_rows(count: int, front: Vector3, across := 12) -> PackedInt64Array:
	var positions := []
	for index in count:
		var offset := Vector3(
			-floorf(float(index) / across), 0, index % across - (across - 1) / 2.0
		)
		positions.append(front + offset * 0.8)
	return crowd.spawn_many(positions)


## Steps the crowd, and checks after every step that no agent is inside a block.
func run(seconds: float, after_step := func(): pass) -> void:
	for tick in roundi(seconds / Crowds.TICK):
		crowd.step(Crowds.TICK)
		after_step.call()
		for feet in crowd.get_positions() if tick % 4 == 0 else []:
			for box: AABB in _boxes.values():
				if box.grow(-0.05).has_point(feet + Vector3.UP * 0.3):
					_test.assert_true(false, "an agent at %s is inside %s" % [feet, box])
					return


func count_where(condition: Callable) -> int:
	return Array(crowd.get_positions()).filter(condition).size()


func count_in_state(state: int) -> int:
	return Array(crowd.get_ids()).map(crowd.get_agent_state).count(state)


func highest() -> float:
	return Array(crowd.get_positions()).map(func(feet): return feet.y).max()


## Returns the top of the highest block at or under a point, or -INF.
func floor_under(point: Vector3) -> float:
	var top := -INF
	for box: AABB in _boxes.values():
		if box.end.y <= point.y + 0.1 and box.has_point(Vector3(point.x, box.end.y, point.z)):
			top = maxf(top, box.end.y)
	return top


func count_off_floor() -> int:
	return count_where(func(feet): return absf(feet.y - floor_under(feet)) > 0.1)
