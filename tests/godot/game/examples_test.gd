extends "game_case.gd"

const CHASE = "res://examples/1_maze_chase/maze_chase.tscn"
const ROGUELIKE = "res://examples/2_roguelike/roguelike.tscn"
const TOWNS = "res://examples/3_town_generator/town_generator.tscn"
const SWARM = "res://examples/4_swarm/swarm.tscn"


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


func _node(path: String) -> Node:
	return get_tree().current_scene.get_node(path)


func _hero_cell() -> Vector2i:
	return _node("NavGrid").world_to_cell_2d(_node("Hero").position)


func _wait_turns(count: int) -> void:
	for turn in count:
		await tap_key(KEY_ENTER)
