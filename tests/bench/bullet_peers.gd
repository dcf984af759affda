## The two ways in which a game moves bullets without the projectile nodes. A volley is the origins
## and the directions of the bullets that start in one tick, and it lives for 60 ticks.

const STRIDE := 8.0
const PIERCE := 5


## Asks the crowd for the hits of all bullets in one call, and draws them in a MultiMesh.
class OnRays:
	var hits := 0
	var _volleys: Array
	var _crowd: CrowdMultiMesh2D
	var _tick := 0
	var _next := 0
	var _positions := PackedVector2Array()
	var _motions := PackedVector2Array()
	var _victims: Array[PackedInt64Array] = []
	var _multimesh := MultiMesh.new()

	func _init(volleys: Array, crowd: CrowdMultiMesh2D, count: int) -> void:
		_volleys = volleys
		_crowd = crowd
		_positions.resize(count)
		_motions.resize(count)
		_victims.resize(count)
		_multimesh.instance_count = count

	func step() -> void:
		var volley: Array = _volleys[_tick % 60]
		_tick += 1
		for index: int in volley[0].size():
			_positions[_next] = volley[0][index]
			_motions[_next] = volley[1][index] * STRIDE
			_victims[_next] = PackedInt64Array()
			_next = (_next + 1) % _positions.size()
		var before := _positions.duplicate()
		for index in _positions.size():
			_positions[index] += _motions[index]
		var ids := _crowd.raycast_many(before, _positions)
		for index in ids.size():
			var id := ids[index]
			if id != -1 and _motions[index] and not _victims[index].has(id):
				_victims[index].append(id)
				_crowd.damage(id, 1.0)
				hits += 1
				if _victims[index].size() > PIERCE:
					_motions[index] = Vector2.ZERO
			_multimesh.set_instance_transform_2d(
				index, Transform2D(_motions[index].angle(), _positions[index])
			)


## Moves one shape of an area for each bullet, as bullet addons do. It draws nothing.
class OnPhysics:
	var hits := 0
	var _volleys: Array
	var _tick := 0
	var _areas: Array[RID] = []
	var _others: Array[RID] = []

	func _init(volleys: Array, crowd: CrowdMultiMesh2D) -> void:
		_volleys = volleys
		var space := crowd.get_world_2d().space
		var shapes := [crowd.radius, 0.1].map(_circle)
		for point in crowd.get_positions():
			var body := PhysicsServer2D.body_create()
			PhysicsServer2D.body_set_mode(body, PhysicsServer2D.BODY_MODE_KINEMATIC)
			PhysicsServer2D.body_add_shape(body, shapes[0], Transform2D(0.0, point))
			PhysicsServer2D.body_set_collision_mask(body, 0)
			PhysicsServer2D.body_set_space(body, space)
			_others.append(body)
		for volley: Array in volleys:
			var area := PhysicsServer2D.area_create()
			for point: Vector2 in volley[0]:
				PhysicsServer2D.area_add_shape(area, shapes[1], Transform2D(0.0, point))
			PhysicsServer2D.area_set_collision_layer(area, 0)
			PhysicsServer2D.area_set_monitor_callback(area, _on_contact)
			PhysicsServer2D.area_set_space(area, space)
			_areas.append(area)
		_others.append_array(shapes)

	func step() -> void:
		_tick += 1
		for number in _areas.size():
			var origins: PackedVector2Array = _volleys[number][0]
			var directions: PackedVector2Array = _volleys[number][1]
			var distance := posmod(_tick - number, 60) * STRIDE
			for index in origins.size():
				var place := Transform2D(0.0, origins[index] + directions[index] * distance)
				PhysicsServer2D.area_set_shape_transform(_areas[number], index, place)

	func release() -> void:
		(_areas + _others).map(PhysicsServer2D.free_rid)

	func _circle(radius: float) -> RID:
		var shape := PhysicsServer2D.circle_shape_create()
		PhysicsServer2D.shape_set_data(shape, radius)
		return shape

	func _on_contact(status: int, _body: RID, _id: int, _body_shape: int, _shape: int) -> void:
		hits += int(status == PhysicsServer2D.AREA_BODY_ADDED)
