# gdlint: disable=max-public-methods
## The random game's moves. Each call_NAME makes a crowd's call NAME, and checks what it returns.

const Army := preload("army.gd")
const Map := preload("map.gd")

## Brute force decides only the cases that are at least this clear, in metres.
const MARGIN := 0.02
const MOST_AGENTS := 30
## These calls are made by the game itself, or by the move of another name.
const MADE_ELSEWHERE := {
	step = "get_step_time",
	load_state = "save_state",
	is_alive = "get_agent_state",
	get_count = "get_positions",
	get_ids = "get_positions",
	get_agent_position = "get_positions",
	get_agent_health = "damage",
	get_agent_kind = "spawn",
	get_agent_radius = "spawn",
	get_agent_transform = "set_agents_facing",
	raycast = "raycast_all",
	raycast_many = "raycast_all",
}

var _game: RefCounted
var _dice: RandomNumberGenerator
var _unit: float
var _moves: Array
var _army: Army
var _crowd: Node


func _init(game: RefCounted) -> void:
	_game = game
	_dice = game.dice
	_unit = game.space.unit
	_moves = names().filter(func(name): return name not in MADE_ELSEWHERE)


static func names() -> Array:
	var script: GDScript = load("res://tests/godot/crowd/random_game/calls.gd")
	var methods := script.get_script_method_list().map(func(method): return method.name)
	var moves := methods.filter(func(name): return name.begins_with("call_"))
	return moves.map(func(name): return name.trim_prefix("call_")) + MADE_ELSEWHERE.keys()


func make_one() -> void:
	_army = _game.armies[_dice.randi_range(0, 1)]
	_crowd = _army.crowd
	var move: String = "spawn_in_area" if _army.alive.size() < 4 else _pick(_moves)
	call("call_" + move)
	_game.count(move)
	for other in MADE_ELSEWHERE:
		if MADE_ELSEWHERE[other] == move:
			_game.count(other)


func call_move_player() -> void:
	_game.move_player()


func call_set_process_mode() -> void:
	var is_disabled := _dice.randf() < 0.3
	_crowd.process_mode = Node.PROCESS_MODE_DISABLED if is_disabled else Node.PROCESS_MODE_INHERIT


func call_reparent() -> void:
	var crowd: Node = _pick(_game.armies).crowd
	var before: int = _game.world.get_checksum()
	crowd.reparent(_game.space.marker(3, 4, _game.root))
	_game.check(_game.world.get_checksum() == before, "a new parent changed the world")


func call_get_crowd_world() -> void:
	_game.check(_crowd.get_crowd_world() == _game.world, "the crowd is in another world")


func call_set_solid() -> void:
	var cell: Vector2i = _game.any_cell()
	if _dice.randf() < 0.5:
		_game.set_wall(_pick(_game.map.walls.keys()), false)
	elif cell != Vector2i(_game.to_map(_game.player.position)):
		_game.set_wall(cell, true)


func call_set_cost() -> void:
	_game.grid.set_cost(_game.any_cell(), _dice.randf_range(0.5, 4.0))


func call_spawn() -> void:
	var kind := _any_kind()
	var id: int = _crowd.spawn(_game.to_world(Vector2(_game.any_cell())), kind)
	_add([id], 1)
	_game.check(_crowd.get_agent_kind(id) == kind, "the kind differs")
	var share: float = _crowd.get_agent_radius(id) / _crowd.kinds[kind].radius
	_game.check(
		absf(share - 1.0) <= _crowd.kinds[kind].radius_variation + 0.001, "the size differs"
	)


func call_spawn_many() -> void:
	if _army.alive.size() < MOST_AGENTS:
		var heap = _any_position()
		_add(_crowd.spawn_many([heap, heap, heap, _any_position()], _any_kind()), 4)


func call_spawn_in_area() -> void:
	if _army.alive.size() < MOST_AGENTS:
		var area = _game.space.area(0, 0, Map.SIZE.x, Map.SIZE.y)
		_add(_crowd.spawn_in_area(8, area, 0.0, _any_kind()), 8)


func call_despawn() -> void:
	var id := _any_id()
	_crowd.despawn(id)
	_army.remove(id)


func call_clear() -> void:
	if _dice.randf() < 0.2:
		_crowd.clear()
		_army.alive.keys().map(_army.remove)


func call_save_state() -> void:
	var before := [_crowd.get_ids(), _crowd.get_positions()]
	var states: Array = _game.armies.map(func(army): return army.crowd.save_state())
	for index in states.size():
		_game.check(_game.armies[index].crowd.load_state(states[index]) == OK, "a load failed")
	_game.check([_crowd.get_ids(), _crowd.get_positions()] == before, "a load moved agents")


func call_get_step_time() -> void:
	_game.check(_crowd.get_step_time() >= 0.0, "a step took less than no time")


func call_get_positions() -> void:
	var ids := Array(_crowd.get_ids())
	_game.check(_crowd.get_count() == ids.size(), "the count differs from the ids")
	var positions := Array(_crowd.get_positions())
	_game.check(ids.map(_crowd.get_agent_position) == positions, "the positions differ")


func call_get_agent_velocity() -> void:
	_game.check(_crowd.get_agent_velocity(_any_id()).is_finite(), "a velocity is not finite")


func call_get_agent_state() -> void:
	var id := _dice.randi_range(-1, 3) if _dice.randf() < 0.3 else _any_id()
	var is_dead: bool = _crowd.get_agent_state(id) == CrowdMultiMesh.STATE_DEAD
	_game.check(is_dead != (id in _army.alive), "the state of %d is wrong" % id)
	_game.check(is_dead != _crowd.is_alive(id), "is_alive is wrong for %d" % id)


func call_get_agent_distance() -> void:
	_game.check(_crowd.get_agent_distance(_any_id()) >= 0.0, "a distance is negative or NaN")


func call_set_agent_position() -> void:
	_crowd.set_agent_position(_any_id(), _game.to_world(Vector2(_game.any_cell())))


func call_set_agent_health() -> void:
	var id := _any_id()
	var health := float(_dice.randi_range(0, 9))
	_crowd.set_agent_health(id, health)
	_game.check(_crowd.get_agent_health(id) == health, "the health was not set")


func call_set_agents_speed_scale() -> void:
	var ids := _some_ids()
	var scale: float = _pick([0.0, 0.5, 2.0])
	_crowd.set_agents_speed_scale(ids, scale, 1.0)
	for id in ids if scale == 0.0 else []:
		_army.hinder(id, _game.seconds + 1.0)


func call_set_agents_tint() -> void:
	_crowd.set_agents_tint(_some_ids(), Color.RED, _dice.randf())


func call_play_agents_animation() -> void:
	_crowd.play_agents_animation(_some_ids(), "")


func call_order_move() -> void:
	_crowd.order_move(_order(true), _any_position())


func call_order_route() -> void:
	_crowd.order_route(_order(true), [_any_position(), _any_position()])


func call_order_attack_move() -> void:
	_crowd.order_attack_move(_order(true), _any_position())


func call_order_formation() -> void:
	var ids := _order(true)
	var slots := ids.map(func(_id): return _any_position())
	_crowd.order_formation(ids, slots, _game.to_world(Vector2.ONE))


func call_order_attack() -> void:
	var enemies: Army = _game.armies[1 - _game.armies.find(_army)]
	if enemies.alive and enemies.crowd.team != _crowd.team and enemies.crowd.can_process():
		var ids := _order(false)
		var enemy: int = _pick(enemies.alive.keys())
		_crowd.order_attack(ids, enemies.crowd, enemy)
		for id in ids:
			_army.focus[id] = enemy


func call_set_agents_velocity() -> void:
	var id := _any_id()
	var velocity = _game.to_world(Vector2.from_angle(_dice.randf() * TAU) * 8.0)
	_crowd.set_agents_velocity([id], [velocity], 0.5)
	_army.hinder(id, _game.seconds + 1.0)


func call_set_agents_facing() -> void:
	var id := _any_id()
	var direction = _game.to_world(Vector2.from_angle(_dice.randf() * TAU)).normalized()
	_crowd.set_agents_facing([id], direction)
	var transform = _crowd.get_agent_transform(id)
	var facing = transform.basis.z if transform is Transform3D else transform.x
	_game.check(facing.dot(direction) > 0.999, "the facing was not set")
	_game.check(transform.origin == _crowd.get_agent_position(id), "the origin differs")


func call_set_agents_team() -> void:
	var ids := _some_ids()
	_crowd.set_agents_team(ids, 7)
	_crowd.set_agents_team(ids, _crowd.team)


func call_set_agents_marker() -> void:
	_crowd.set_agents_marker(_some_ids(), _pick([Color.GOLD, Color.TRANSPARENT]))


func call_set_agents_visible() -> void:
	_crowd.set_agents_visible(_some_ids(), _pick([true, false]))


func call_instantiate_agent() -> void:
	for id in _some_ids():
		var node = _crowd.instantiate_agent(id)
		if node:
			node.free()


func call_set_agent_node() -> void:
	for id in _some_ids().slice(0, 1):
		_crowd.set_agent_node(id, _game.player)
		_crowd.set_agent_node(id, null)
		_army.hinder(id, _game.seconds + 0.1)


func call_order_chase() -> void:
	_crowd.order_chase(_order(true), _game.player)


func call_order_hold() -> void:
	_crowd.order_hold(_order(false))


func call_clear_orders() -> void:
	_crowd.clear_orders(_order(false))


func call_make_noise() -> void:
	_crowd.make_noise(_any_position(), 12.0 * _unit)


func call_raycast_all() -> void:
	var from: Vector2 = _game.any_open_point()
	var to := from + (_place(_any_id()) - from) * 1.5
	var line := [_game.to_world(from), _game.to_world(to)]
	var ids: Array = _crowd.raycast_all(line[0], line[1], 99).map(func(hit): return hit.id)
	for id in _army.on_ground():
		var nearest := Geometry2D.get_closest_point_to_segment(_place(id), from, to)
		var gap := nearest.distance_to(_place(id)) - _radius(id)
		if gap > MARGIN:
			_game.check(id not in ids, "a ray hit %d from %f m" % [id, gap])
		elif gap < -MARGIN and not _game.map.is_blocked(from, nearest, MARGIN):
			_game.check(id in ids, "a ray missed %d" % id)
		elif _game.map.is_blocked(from, nearest.move_toward(from, _radius(id)), -MARGIN):
			_game.check(id not in ids, "a ray hit %d through a wall" % id)
	var first: int = ids.front() if ids else -1
	_game.check(_crowd.raycast(line[0], line[1]).get("id", -1) == first, "raycast differs")
	_game.check(_crowd.raycast_many([line[0]], [line[1]])[0] == first, "raycast_many differs")


func call_query_radius() -> void:
	var center: Vector2 = _game.any_open_point()
	var found: PackedInt64Array = _crowd.query_radius(_game.to_world(center), 5.0 * _unit)
	for id in _army.on_ground():
		var gap := _gap(id, center) - 5.0
		_game.check(absf(gap) < 0.1 or (gap < 0) == (id in found), "query_radius and %d" % id)


func call_query_cone() -> void:
	var center: Vector2 = _game.any_open_point()
	var aim := Vector2.from_angle(_dice.randf() * TAU)
	var found = _crowd.query_cone(_game.to_world(center), _game.to_world(aim), 0.6, 9.0 * _unit)
	for id in _army.on_ground():
		var offset := _place(id) - center
		var angle := absf(aim.angle_to(offset))
		if offset.length() < 9.0 and angle < 0.6:
			_game.check(id in found, "a cone missed %d" % id)
		elif _gap(id, center) > 9.1 or angle > 1.2 and offset.length() > 1.0:
			_game.check(id not in found, "a cone found %d" % id)


func call_get_nearest() -> void:
	if _army.on_ground().size() < _army.alive.size():
		return
	var center: Vector2 = _game.any_open_point()
	var least: float = _army.alive.keys().map(func(id): return _place(id).distance_to(center)).min()
	var found: int = _crowd.get_nearest(_game.to_world(center))
	_game.check(_place(found).distance_to(center) < least + MARGIN, "another is nearer")


func call_slide_motion() -> void:
	var from: Vector2 = _game.any_open_point()
	var motion = _game.to_world(_place(_any_id()) - from)
	var left = _crowd.slide_motion(_game.to_world(from), 0.5 * _unit, motion)
	for id in _army.on_ground():
		var allowed := minf(_gap(id, from), 0.5) - MARGIN
		_game.check(_gap(id, from + _game.to_map(left)) > allowed, "a body slid into %d" % id)


func call_damage() -> void:
	var id := _any_id()
	var left := maxf(_crowd.get_agent_health(id) - 3.0, 0.0)
	_crowd.damage(id, 3.0)
	_game.check(is_equal_approx(_crowd.get_agent_health(id), left), "the damage differs")


func call_damage_many() -> void:
	var id := _any_id()
	var left := maxf(_crowd.get_agent_health(id) - 3.0, 0.0)
	_crowd.damage_many([id, id], [1.0, 2.0])
	_game.check(is_equal_approx(_crowd.get_agent_health(id), left), "the damages differ")


func call_add_agents_effect() -> void:
	_crowd.add_agents_effect(_some_ids(), _slow())


func call_remove_agents_effect() -> void:
	_crowd.remove_agents_effect(_some_ids(), _slow())


func call_damage_radius() -> void:
	var center: Vector2 = _game.any_open_point()
	var through_walls := _dice.randf() < 0.3
	var hurt = _crowd.damage_radius(_game.to_world(center), 5.0 * _unit, 2.0, through_walls)
	for id in _army.on_ground():
		var is_open: bool = through_walls or not _game.map.is_blocked(center, _place(id), MARGIN)
		if _gap(id, center) < 4.9 and is_open:
			_game.check(id in hurt, "a blast missed %d" % id)
		elif _gap(id, center) > 5.1:
			_game.check(id not in hurt, "a blast hurt %d from afar" % id)
		elif not through_walls and _game.map.is_blocked(center, _place(id), -0.45):
			_game.check(id not in hurt, "a blast hurt %d through a wall" % id)


func call_knock_back() -> void:
	var id := _any_id()
	_crowd.knock_back(id, _game.to_world(Vector2.from_angle(_dice.randf() * TAU) * 40.0))
	_army.hinder(id, _game.seconds + 1.0)


func call_knock_back_radius() -> void:
	var center = _any_position()
	for id in _crowd.query_radius(center, 6.0 * _unit):
		_army.hinder(id, _game.seconds + 1.0)
	_crowd.knock_back_radius(center, 6.0 * _unit, _dice.randf_range(-30.0, 30.0) * _unit)


func _add(ids: PackedInt64Array, expected: int) -> void:
	_game.check(ids.size() == expected, "%d of %d spawned" % [ids.size(), expected])
	for id in ids:
		_game.check(id not in _army.used, "the id %d was used before" % id)
		_army.used[id] = true
		_army.alive[id] = true


## Chooses the agents for an order, which replaces their earlier one.
func _order(has_end: bool) -> Array:
	var ids := _some_ids()
	for id in ids:
		_army.under_way.erase(id)
		_army.focus.erase(id)
		if has_end:
			_army.under_way[id] = true
	return ids


func _pick(items: Array) -> Variant:
	return items[_dice.randi_range(0, items.size() - 1)]


func _any_id() -> int:
	return _pick(_army.alive.keys())


func _some_ids() -> Array:
	return _army.alive.keys().filter(func(_id): return _dice.randf() < 0.3)


func _any_kind() -> int:
	return _dice.randi_range(0, _crowd.kinds.size() - 1)


func _any_position() -> Variant:
	return _game.to_world(_game.any_open_point())


func _place(id: int) -> Vector2:
	return _game.place_of(_army, id)


func _radius(id: int) -> float:
	return _game.radius_of(_army, id)


func _gap(id: int, point: Vector2) -> float:
	return _place(id).distance_to(point) - _radius(id)


func _slow() -> CrowdEffect:
	var effect := CrowdEffect.new()
	effect.resource_name = "Slow"
	effect.speed_scale = 0.5
	return effect
