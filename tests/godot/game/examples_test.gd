extends "game_case.gd"

const CHASE = "res://examples/1_maze_chase/maze_chase.tscn"
const ROGUELIKE = "res://examples/2_roguelike/roguelike.tscn"
const TOWNS = "res://examples/3_town_generator/town_generator.tscn"
const SWARM = "res://examples/4_swarm/swarm.tscn"
const SURVIVORS = "res://examples/5_survivors/survivors.tscn"
const TOWERS = "res://examples/6_tower_defence/tower_defence.tscn"
const HEXES = "res://examples/7_hex_tactics/hex_tactics.tscn"
const BRIDGE = "res://examples/8_bridge/bridge.tscn"


func test_in_the_chase_the_keys_walk_the_hero_and_the_zombie_catches_up():
	await start(CHASE)
	var grid: NavGrid = _node("NavGrid")
	var visited := {}
	for key in [KEY_LEFT, KEY_DOWN, KEY_RIGHT, KEY_UP]:
		hold_key(key)
		for tick in SECOND / 2:
			visited[grid.world_to_cell_2d(_node("Hero").position)] = true
			await physics_frames()
		hold_key(key, false)
	assert_gt(visited.size(), 3)
	assert_false(visited.keys().any(grid.is_solid))
	var catches := watch(_node("Zombie/MazeNavigator").target_reached)
	assert_true(await wait_until(func(): return catches.size() == 2, 120 * SECOND))


func test_in_the_roguelike_zombies_surround_the_hero_in_a_room():
	await start(ROGUELIKE)
	get_tree().current_scene.health = 1000
	await _wait_turns(40)
	for step in [Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN]:
		assert_ne(_node("NavGrid").get_occupant(_hero_cell() + step), null, str(step))
	var health: int = get_tree().current_scene.health
	await _wait_turns(1)
	assert_eq(_node("%Health").text, "Health %d" % (health - 4))


func test_in_the_roguelike_zombies_queue_in_a_corridor_and_fall_to_a_blow():
	await start(ROGUELIKE)
	for step in 5:
		await tap_key(KEY_RIGHT)
	await _wait_turns(3)
	for place in [1, 2, 3]:
		assert_ne(_node("NavGrid").get_occupant(_hero_cell() + Vector2i(place, 0)), null)
	var zombies := _node("Zombies").get_child_count()
	var cell := _hero_cell()
	await tap_key(KEY_RIGHT)
	assert_eq(_node("Zombies").get_child_count(), zombies - 1)
	assert_eq(_hero_cell(), cell)


func test_the_roguelike_starts_again_when_the_hero_dies():
	await start(ROGUELIKE)
	var first := get_tree().current_scene.get_instance_id()
	await _wait_turns(30)
	assert_false(is_instance_id_valid(first))


func test_each_slider_changes_both_towns_alike():
	await start(TOWNS)
	var grids := get_tree().current_scene.find_children("*", "NavGrid")
	var generators: Array = get_tree().current_scene.generators
	for slider in ["%Seed", "%Size", "%Density"]:
		var before: String = grids[0].to_text()
		_node(slider).grab_focus()
		for press in 4:
			await tap_key(KEY_LEFT if slider == "%Density" else KEY_RIGHT)
		assert_true(grids[0].to_text() != before, slider)
		assert_eq(generators[0].get_lots(), generators[1].get_lots(), slider)
	assert_eq(generators[1].output, RoadGenerator.OUTPUT_SCENES)


func test_the_swarm_packs_round_the_hero_and_the_slider_spans_its_range():
	await start(SWARM)
	var swarm := _node("Swarm")
	_node("%Count").ratio = 1.0
	assert_eq(swarm.get_count(), 100_000)
	await physics_frames(2)
	assert_has(_node("%Status").text, "100000 agents")
	_node("%Count").ratio = 0.0
	assert_eq(swarm.get_count(), 250)
	hold_key(KEY_RIGHT)
	await physics_frames(2 * SECOND)
	hold_key(KEY_RIGHT, false)
	await physics_frames(12 * SECOND)
	assert_gt(_node("Hero").position.x, 400.0)
	var hero: Vector2 = _node("Hero").position
	var pack_width: float = 2.0 * swarm.radius * sqrt(250 / 0.8)
	assert_eq(swarm.query_radius(hero, swarm.target_radius + pack_width).size(), 250)
	for side in [Vector2.LEFT, Vector2.RIGHT, Vector2.UP, Vector2.DOWN]:
		var beside: Vector2 = hero + side * (swarm.target_radius + swarm.radius)
		assert_ne(swarm.get_nearest(beside, 3.0 * swarm.radius), -1, str(side))


func test_the_survivor_collects_gems_and_chooses_a_weapon():
	await start(SURVIVORS)
	var game := get_tree().current_scene
	assert_true(await wait_until(func(): return get_tree().paused, 60 * SECOND))
	await tap_key(KEY_ENTER)
	assert_eq([game.level, get_tree().paused], [2, false])
	assert_eq(_node("Hero/Weapons").levels.values().reduce(func(sum, own): return sum + own), 3)


func test_all_six_weapons_hurt_enemies_far_from_the_start():
	await start(SURVIVORS)
	var weapons := _node("Hero/Weapons")
	var sources := {}
	_node("Horde").agents_damaged.connect(
		func(_ids, _amounts, source, _shots):
			sources[str(weapons.get_path_to(source).get_name(0))] = true
	)
	_node("Horde").clear()
	_node("Hero").position = Vector2(50_020, -29_980)
	_node("Gems").target_group = ""
	weapons.levels.keys().map(weapons.upgrade)
	await physics_frames(2)
	assert_eq(_node("NavGrid").region.get_center(), Vector2i(1250, -750))
	_node("Horde").spawn_in_area(600, Rect2(_node("Hero").position, Vector2.ZERO).grow(700), 100)
	assert_true(await wait_until(func(): return sources.size() == 6, 10 * SECOND), str(sources))


func test_guards_are_selected_with_a_box_and_sent_and_a_click_builds_a_tower():
	get_window().size = Vector2i(1280, 720)
	await start(TOWERS)
	var game := get_tree().current_scene
	await _drag(game.CAMP + Vector2(200.0, 200.0), game.CAMP - Vector2(0.0, 200.0))
	var selected: PackedInt64Array = _node("Commander").selected
	assert_gt(selected.size(), 0)
	assert_lt(selected.size(), _node("Guards").get_count())
	var post := Vector2(2150.0, 700.0)
	await _drag(post, post, MOUSE_BUTTON_RIGHT)
	await physics_frames(8 * SECOND)
	assert_eq(_node("Guards").query_radius(post, 200.0).size(), selected.size())
	for place in [Vector2(1600.0, 1000.0), Vector2(1600.0, 1000.0), post]:
		await _drag(place, place)
	assert_eq(_node("Towers").get_child_count(), 3)
	assert_true(await wait_until(func(): return game.gold > 100, 30 * SECOND))


func test_guards_form_a_dragged_line_and_stop_to_fight_on_an_attack_move():
	get_window().size = Vector2i(1280, 720)
	await start(TOWERS)
	var game := get_tree().current_scene
	var guards: CrowdMultiMesh2D = _node("Guards")
	_node("Waves").stop()
	_node("Volleys").stop()
	_node("Raiders").clear()
	await _drag(game.CAMP + Vector2(300.0, 300.0), game.CAMP - Vector2(300.0, 200.0))
	await _drag(Vector2(1700.0, 250.0), Vector2(2200.0, 250.0), MOUSE_BUTTON_RIGHT)
	await physics_frames(6 * SECOND)
	for id in guards.get_ids():
		var transform := guards.get_agent_transform(id)
		assert_near(transform.x, Vector2.UP, 0.03)
		assert_near(minf(absf(transform.origin.y - 250.0), absf(transform.origin.y - 294.0)), 0, 12)
	_node("Raiders").kinds[0].health = 500.0
	_node("Raiders").order_hold([_node("Raiders").spawn(Vector2(2200.0, 900.0))])
	hold_key(KEY_A)
	await _drag(Vector2(2400.0, 1000.0), Vector2(2400.0, 1000.0), MOUSE_BUTTON_RIGHT)
	hold_key(KEY_A, false)
	var arrivals := watch(guards.agents_arrived)
	assert_true(await wait_until(func(): return _node("Raiders").get_count() == 0, 40 * SECOND))
	assert_eq(arrivals, [])
	assert_true(await wait_until(func(): return arrivals.size() > 0, 10 * SECOND))


func test_on_hexagons_the_hero_moves_in_range_sees_more_and_strikes():
	await start(HEXES)
	var game := get_tree().current_scene
	var hero := _node("Hero/AStarAgent")
	var is_fog := func(cell): return _node("Marks").get_cell_atlas_coords(cell) == game.FOG
	var hidden: Array = _node("Map").get_used_cells().filter(is_fog)
	for goal in [Vector2i(9, 6), Vector2i(7, 5), Vector2i(7, 8)]:
		await _click_cell(goal)
		assert_eq(hero.get_cell() == goal, goal != Vector2i(9, 6), str(goal))
	assert_false(hidden.all(is_fog))
	for turn in 4:
		var around: Array = _node("Map").get_surrounding_cells(hero.get_cell())
		await _click_cell((around.filter(_node("NavGrid").get_occupant) + [hero.get_cell()])[0])
	assert_lt(_node("Zombies").get_child_count(), 5)


func test_no_tower_is_built_outside_the_map():
	get_window().size = Vector2i(1280, 720)
	await start(TOWERS)
	var grid: NavGrid = _node("NavGrid")
	var place := grid.cell_to_world_2d(Vector2i(grid.region.get_center().x, grid.region.end.y))
	await _drag(place, place)
	assert_eq(get_tree().current_scene.gold, 100)


func test_on_hexagons_the_mouse_wheel_takes_no_turn():
	await start(HEXES)
	var place: Vector2 = _node("NavGrid").cell_to_world_2d(Vector2i(7, 5))
	await _drag(place, place, MOUSE_BUTTON_WHEEL_DOWN)
	assert_true(get_tree().current_scene.is_heros_turn)


func test_at_the_bridge_the_horde_crosses_over_and_then_follows_a_click_under_it():
	await start(BRIDGE)
	var horde: CrowdMultiMesh = _node("Horde")
	var has_arrived := func(): return horde.query_radius(_node("Beacon").position, 2.0).size() > 5
	assert_true(await wait_until(has_arrived, 40 * SECOND))
	var click := InputEventMouseButton.new()
	var below := Vector3(0.0, 0.0, 4.0)
	click.position = (
		get_viewport().get_final_transform() * _node("Camera3D").unproject_position(below)
	)
	click.button_index = MOUSE_BUTTON_LEFT
	click.pressed = true
	get_viewport().push_input(click)
	await physics_frames(INPUT_TICKS)
	assert_near(_node("Beacon").position, below, 0.1)
	assert_true(await wait_until(has_arrived, 40 * SECOND))


func test_the_start_screen_opens_an_example_and_a_key_returns():
	await start(START)
	_node("%Examples").get_child(-1).grab_focus()
	await tap_key(KEY_ENTER)
	assert_eq(get_tree().current_scene.scene_file_path, BRIDGE)
	await tap_key(KEY_L)
	assert_eq(get_tree().current_scene.scene_file_path, START)


func _click_cell(cell: Vector2i) -> void:
	var place: Vector2 = _node("NavGrid").cell_to_world_2d(cell)
	await _drag(place, place)
	await wait_until(func(): return get_tree().current_scene.is_heros_turn)


func _drag(from: Vector2, to: Vector2, button := MOUSE_BUTTON_LEFT) -> void:
	for is_down in [true, false]:
		var event := InputEventMouseButton.new()
		var to_window := get_viewport().get_final_transform() * get_viewport().canvas_transform
		event.position = to_window * (from if is_down else to)
		event.button_index = button
		event.pressed = is_down
		Input.parse_input_event(event)
		await physics_frames(INPUT_TICKS)


func _node(path: String) -> Node:
	return get_tree().current_scene.get_node(path)


func _hero_cell() -> Vector2i:
	return _node("NavGrid").world_to_cell_2d(_node("Hero").position)


func _wait_turns(count: int) -> void:
	for turn in count:
		await tap_key(KEY_ENTER)
