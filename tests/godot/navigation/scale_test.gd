extends "stage.gd"
## Both navigators behave the same in one level, whatever the size of its cells and its units.

## Each character is one block, and a block is divided into cells.
const LEVEL = [
	"#########",
	"#.......#",
	"#.......#",
	"######..#",
	"#.......#",
	"#.##....#",
	"#.##....#",
	"#########",
]
const CELLS_PER_BLOCK = [1, 2, 5, 16]
const BLOCK_METRES = [0.05, 2.0, 300.0]
const BLOCK_PIXELS = [16.0, 128.0, 2048.0]
## The speed is in blocks a second. In the finest grid that is two thirds of a cell in each tick.
const SPEED = 2.5
const TICK = 1.0 / 60.0
const START = Vector2(1.4, 1.7)

var is_2d: bool
var block: float
var cells_per_block: int
var world: Node


## Calls `check` with a new navigator of each class at START, for each size of block and cell.
func each_scale(check: Callable) -> void:
	for sizes in [BLOCK_METRES, BLOCK_PIXELS]:
		is_2d = sizes == BLOCK_PIXELS
		for number in sizes.size() * CELLS_PER_BLOCK.size():
			block = sizes[number % sizes.size()]
			cells_per_block = CELLS_PER_BLOCK[number % CELLS_PER_BLOCK.size()]
			for type in ["MazeNavigator", "AStarAgent"]:
				build_level()
				var mover: Node = add(ClassDB.instantiate(type), marker_at(START))
				mover.update_mode = mover.UPDATE_MANUAL
				mover.speed = SPEED * cells_per_block
				var unit := "px" if is_2d else "m"
				check.call(mover, "%s on cells of %s %s" % [type, grid.cell_size, unit])
				world.free()


func build_level() -> void:
	world = add(Node2D.new() if is_2d else Node3D.new())
	var text := ""
	for row in LEVEL:
		var cells := "".join(Array(row.split()).map(func(at): return at.repeat(cells_per_block)))
		text += (cells + "\n").repeat(cells_per_block)
	make_grid(text, world).cell_size = block / cells_per_block


func marker_at(blocks: Vector2) -> Node:
	var marker := add(Node2D.new() if is_2d else Node3D.new(), world)
	marker.position = (blocks if is_2d else Vector3(blocks.x, 0, blocks.y)) * block
	return marker


func blocks_of(node: Node) -> Vector2:
	return (node.position if is_2d else Vector2(node.position.x, node.position.z)) / block


## Runs twelve seconds, and returns how many cells the actor then is from `place`.
func run(mover: Node, place: Vector2, note: String) -> float:
	var actor := mover.get_parent()
	var ticks_in_walls := 0
	var moved_at := 0
	for tick in 720:
		var before := blocks_of(actor)
		mover.step(TICK)
		if not mover.move_parent:
			var direction = mover.get_direction_2d() if is_2d else mover.get_direction_3d()
			actor.position += direction * SPEED * block * TICK
		var at := blocks_of(actor)
		ticks_in_walls += int(LEVEL[floori(at.y)][floori(at.x)] == "#")
		moved_at = tick if at.distance_to(before) > 0.001 else moved_at
	assert_eq(ticks_in_walls, 0, note + " is never in a wall")
	assert_lt(moved_at, 660, note + " comes to rest")
	return blocks_of(actor).distance_to(place) * cells_per_block


func test_a_target_behind_a_wall_is_reached_once():
	var place := Vector2(1.3, 6.6)
	for moves_parent in [true, false]:
		each_scale(
			func(mover, note):
				mover.move_parent = moves_parent
				mover.target = marker_at(place)
				var reached := watch(mover.target_reached)
				assert_lt(run(mover, place, note), 2.0 if mover is AStarAgent else 0.41, note)
				assert_eq(reached.size(), 1, note)
		)


func test_a_goal_position_is_reached_once():
	var place := Vector2(4.83, 6.27)
	for moves_parent in [true, false]:
		each_scale(
			func(mover, note):
				mover.move_parent = moves_parent
				var method := "set_goal_position_2d" if is_2d else "set_goal_position_3d"
				mover.call(method, marker_at(place).position)
				var reached := watch(mover.target_reached)
				assert_lt(run(mover, place, note), 0.01 if moves_parent else 0.41, note)
				assert_eq(reached.size(), 1, note)
		)


func test_a_target_on_top_of_an_obstacle_is_approached():
	var place := Vector2(3.3, 5.9)
	each_scale(
		func(mover, note):
			mover.target = marker_at(place)
			var reached := watch(mover.target_reached)
			var depth := 0.7 * cells_per_block
			assert_lt(run(mover, place, note), depth + 1.0, note)
			if depth > 2:
				assert_eq(reached, [], note + " cannot touch it")
	)
