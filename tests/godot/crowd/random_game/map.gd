## The test's own copy of the walls, in metres, with answers found by brute force.

const SIZE := Vector2i(28, 20)

var walls: Dictionary[Vector2i, bool] = {}


func is_open(cell: Vector2i) -> bool:
	return Rect2i(Vector2i.ZERO, SIZE).has_point(cell) and cell not in walls


## Whether a line touches a wall that has been grown by `margin`, which may be negative.
func is_blocked(from: Vector2, to: Vector2, margin: float) -> bool:
	for cell in walls:
		var box := AABB(Vector3(cell.x, -1, cell.y), Vector3(1, 2, 1)).grow(margin)
		if box.intersects_segment(Vector3(from.x, 0, from.y), Vector3(to.x, 0, to.y)) != null:
			return true
	return false


## The number of steps from `start` to each cell that can be reached from it.
func steps_from(start: Vector2i) -> Dictionary:
	var steps := {start: 0}
	var queue := [start]
	for cell in queue:
		for side in [Vector2i.UP, Vector2i.DOWN, Vector2i.LEFT, Vector2i.RIGHT]:
			if is_open(cell + side) and cell + side not in steps:
				steps[cell + side] = steps[cell] + 1
				queue.append(cell + side)
	return steps
