# gdlint: disable=max-public-methods
## One method for each gdscript block of the manual, named after its page and its number there.
## Each finishes the block's scene, starts it, and checks what the page says of the block.

const Network := preload("res://tests/harness/network.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Shapes := preload("res://tests/harness/shapes.gd")

var test: TestCase
var root: Node
## The node that has the block as its script.
var node: Node


func _init(test_case: TestCase, scene: Node, scripted: Node) -> void:
	test = test_case
	root = scene
	node = scripted


## manual_test.gd also plays the whole scene of these steps.
func readme_1() -> void:
	await _shoot_one(Vector3(5, 0, 0))


func start_2d_1() -> void:
	await _shoot_one(Vector2(80, 0))


func _shoot_one(place: Variant) -> void:
	_remove_the_usual_grid()
	node.horde.initial_count = 0
	_start()
	var id: int = node.horde.spawn(place)
	node.shoot(place)
	test.assert_true(await test.wait_until(func(): return not node.horde.is_alive(id), 60))


func crowd_multi_mesh_1() -> void:
	_remove_the_usual_grid()
	_start()
	test.assert_eq(node.horde.get_count(), 500)
	test.assert_true(await test.wait_until(func(): return node.health < 100.0))
	var nearest: int = node.horde.get_nearest(Vector3.ZERO)
	node.shoot(node.horde.get_agent_position(nearest).normalized())
	test.assert_eq(node.horde.get_count(), 499)


func crowd_multi_mesh_2() -> void:
	_remove_the_usual_grid()
	node.get_node("CrowdMultiMesh").target = node
	_start()
	test.assert_eq(node.horde.get_count(), 1)
	var brute: int = node.horde.get_ids()[0]
	await test.physics_frames(110)
	test.assert_eq(node.horde.get_agent_position(brute), Vector3(5, 0, 1), "frozen")
	await test.physics_frames(30)
	test.assert_lt(node.horde.get_agent_position(brute).x, 4.5)
	node.horde.damage(brute, 12.0)
	await test.physics_frames(2)
	test.assert_eq(node.gold, 10)


func orders_and_fights_1() -> void:
	_remove_the_usual_grid()
	node.get_node("NavGrid").text = "....#.......\n".repeat(4)
	var horde: CrowdMultiMesh = node.get_node("CrowdMultiMesh")
	horde.initial_count = 0
	_start()
	var arrivals := test.watch(node.guards.agents_arrived)
	test.assert_eq(node.guards.get_count(), 2)
	await test.physics_frames(180)
	test.assert_eq(arrivals.reduce(func(sum, batch): return sum + batch[0].size(), 0), 2)
	horde.health = 1000.0
	horde.spawn_in_area(6, AABB(Vector3(8, 0, 0), Vector3(4, 0, 4)))
	test.assert_true(
		await test.wait_until(func(): return not node.grid.is_solid(Vector2i(4, 1)), 3000)
	)
	test.assert_le(node.gate_health[Vector2i(4, 1)], 0)


func armies_1() -> void:
	_remove_the_usual_grid()
	node.get_node("CrowdMultiMesh").initial_count = 0
	_start()
	node.army.spawn_in_area(12, AABB(Vector3.ZERO, Vector3(6, 0, 6)))
	var outsider: int = node.army.spawn(Vector3(-9, 0, 0))
	node.select(AABB(-Vector3.ONE, Vector3(8, 2, 8)))
	node.line_up(Vector3(0, 0, -6), Vector3(4, 0, -6))
	await test.physics_frames(360)
	test.assert_eq(node.army.get_agent_position(outsider), Vector3(-9, 0, 0))
	for id in node.selected:
		var transform: Transform3D = node.army.get_agent_transform(id)
		test.assert_near(transform.basis.z, Vector3.FORWARD, 0.03)
		test.assert_near(transform.origin.z, -4.7, 1.6)


func armies_2() -> void:
	_remove_the_usual_grid()
	node.get_node("NavGrid").text = "....#.......\n....#.......\n" + "............\n".repeat(2)
	node.get_node("CrowdMultiMesh").initial_count = 0
	_start()
	var gate: Array[Vector2i] = [Vector2i(4, 2), Vector2i(4, 3)]
	test.assert_true(node.seals_in(gate, [Vector3(1, 0, 1)], Vector2i(9, 1)))
	test.assert_false(node.seals_in(gate.slice(1), [Vector3(1, 0, 1)], Vector2i(9, 1)))
	node.build(gate, true)
	var kinds := [Shapes.with(CrowdKind.new(), {navigation_layers = 3})]
	var army = Shapes.with(CrowdMultiMesh.new(), {team = 1, initial_count = 0, kinds = kinds})
	root.add_child(army)
	army.order_move([army.spawn(Vector3(9, 0, 1))], Vector3(1, 0, 1))
	await test.physics_frames(240)
	test.assert_near(army.get_positions()[0], Vector3(1, 0, 1), 0.3)
	node.horde.spawn_in_area(6, AABB(Vector3(8, 0, 0), Vector3(4, 0, 4)))
	await test.physics_frames(300)
	test.assert_true(Array(node.horde.get_positions()).all(func(at): return at.x > 5))
	node.buildings[gate[0]].health = 3.0
	test.assert_true(await test.wait_until(func(): return node.buildings.is_empty()))
	test.assert_false(gate.any(node.grid.is_solid))


func off_the_ground_1() -> void:
	_remove_the_usual_grid()
	node.get_node("CrowdMultiMesh").initial_count = 0
	_start()
	var ids: PackedInt64Array = node.horde.spawn_many([Vector3(3, 0, 3), Vector3(6, 0, 3)])
	node.horde.knock_back(ids[0], Vector3.UP * 8)
	node.horde.knock_back(ids[1], Vector3.UP * 16)
	await test.physics_frames(240)
	test.assert_eq(node.horde.get_ids(), ids.slice(0, 1))


func levels_1() -> void:
	_remove_the_usual_grid()
	var level := Shapes.terrain(20, func(_x, _z): return 0.0)
	root.add_child(level)
	node.door = StaticBody3D.new()
	var shape := Shapes.with(BoxShape3D.new(), {size = Vector3(0.4, 5, 2)})
	node.door.add_child(Shapes.with(CollisionShape3D.new(), {shape = shape}))
	node.door.position = Vector3(0.5, 0, 0)
	level.add_child(node.door)
	Shapes.with(node.get_node("NavGrid"), {text = "", colliders = level})
	_start()
	test.assert_true(node.grid.is_solid(Vector2i(10, 10)))
	node.open_door()
	test.assert_false(node.grid.is_solid(Vector2i(10, 10)))


## tests/godot/game/manual_quick_save_test.gd tries each way in which a save or a load can fail.
func saves_1() -> void:
	var horde: CrowdMultiMesh = node.get_node("CrowdMultiMesh")
	horde.initial_count = 5
	_start()
	_press(KEY_F5)
	horde.clear()
	_press(KEY_F9)
	test.assert_eq(node.printed, [["Save: ", "OK"], ["Load: ", "OK"]])
	test.assert_eq(horde.get_count(), 5)
	DirAccess.remove_absolute(node.PATH)


func looks_1() -> void:
	_remove_the_usual_grid()
	var character := Rigs.skinned()
	var player: AnimationPlayer = character.find_children("", "AnimationPlayer", true, false)[0]
	player.get_animation_library("").rename_animation("Wave", "Cheer")
	node.character = Rigs.pack(character)
	_start()
	var before: PackedByteArray = node.horde.save_state()
	node.celebrate()
	test.assert_eq(node.horde.kinds[0].scene, node.character)
	test.assert_ne(node.horde.save_state(), before, "they play the clip")


func agents_as_nodes_1() -> void:
	_remove_the_usual_grid()
	var character := Rigs.skinned()
	var bones := Rigs.child(character.get_node("Bones"), PhysicalBoneSimulator3D.new(), "Physics")
	var hips := Rigs.child(bones, Shapes.with(PhysicalBone3D.new(), {bone_name = "hips"}), "Hips")
	Rigs.child(hips, Shapes.with(CollisionShape3D.new(), {shape = SphereShape3D.new()}), "Shape")
	var kinds := [Shapes.with(CrowdKind.new(), {scene = Rigs.pack(character)})]
	Shapes.with(node.get_node("CrowdMultiMesh"), {kinds = kinds, initial_count = 20})
	_start()
	var id: int = node.horde.get_ids()[0]
	var at: Vector3 = node.horde.get_agent_position(id)
	node.horde.damage(id, 1.0)
	await test.physics_frames(3)
	hips = node.find_child("Hips", true, false)
	test.assert_near(hips.global_position, at + Vector3(0, 0.9, 0), 0.1)
	node.horde.damage_radius(Vector3.ZERO, 1000.0, 1.0)
	await test.physics_frames(30)
	test.assert_lt(hips.global_position.y, 0.5)
	test.assert_eq(node.ragdolls, 12)
	test.assert_true(await test.wait_until(func(): return node.ragdolls == 0))


func agents_as_nodes_2() -> void:
	_remove_the_usual_grid()
	var horde: CrowdMultiMesh = Shapes.with(node.horde, {initial_count = 0})
	_start()
	var id := horde.spawn(Vector3(3, 0, 0))
	var bystander := horde.spawn(Vector3(9, 0, 0.2))
	node.charge(id, Vector3.RIGHT)
	await test.physics_frames(110)
	test.assert_near(horde.get_agent_position(id), node.get_child(-1).global_position, 0.2)
	test.assert_gt(horde.get_agent_position(bystander).z, 0.9)
	await test.physics_frames(20)
	test.assert_near(horde.get_agent_position(id), Vector3(19, 0, 0), 0.3)
	test.assert_false(is_instance_valid(node))


func nav_grid_1() -> void:
	_start()
	test.assert_eq(node.printed[0], [true], "there is a way round the new wall")
	test.assert_false(node.grid.is_solid(node.grid.world_to_cell_3d(node.printed[1][0])))
	test.assert_eq(node.grid.get_cost(Vector2i(3, 1)), 5.0)


func maze_navigator_1() -> void:
	node.position = Vector3(1.5, 0, 1.5)
	_start()
	await test.wait_until(func(): return node.printed)
	test.assert_eq(node.printed, [["Caught"]])
	test.assert_lt(node.position.distance_to(node.player.position), 1.5)


func maze_navigator_2() -> void:
	node.position = Vector3(1.5, 0, 1.5)
	_start()
	var is_near := func(): return node.position.distance_to(node.player.position) < 1.5
	test.assert_true(await test.wait_until(is_near))


func a_star_agent_1() -> void:
	node.position = Vector2(1.5, 3.5)
	_start()
	await test.physics_frames(60)
	test.assert_eq(node.agent.get_cell(), Vector2i(1, 3), "it waits for its turn")
	for turn in 6:
		_press(KEY_SPACE)
		await test.physics_frames(30)
	test.assert_eq(node.printed, [["Hit from ", Vector2i(6, 3)]])


func tactics_1() -> void:
	node.position = Vector2(1.5, 1.5)
	_start()
	test.assert_has(node.printed[0][1], Vector2i(5, 1))
	test.assert_false(Vector2i(6, 1) in node.printed[0][1])
	test.assert_has(node.printed[1][1], Vector2i(7, 1))
	test.assert_false(Vector2i(4, 3) in node.printed[1][1])


func tactics_2() -> void:
	node.grid.text = "########\n#..##..#\n########"
	node.position = Vector2(1.5, 1.5)
	_start()
	var links := test.watch(node.agent.link_reached)
	node.agent.set_goal_cells([Vector2i(5, 1)])
	test.assert_true(await test.wait_until(func(): return links))
	await test.physics_frames(12)
	test.assert_near(node.position.x, 3.5, 0.6, "half way through the jump")
	await test.physics_frames(90)
	test.assert_eq([node.agent.get_cell(), links.size()], [Vector2i(5, 1), 1])


func migrating_1() -> void:
	_remove_the_usual_grid()
	_start()
	test.assert_eq([node.printed[0], node.printed[-1]], [[Vector2(8, 8)], [Vector2(88, 56)]])
	test.assert_false([Vector2(40, 24)] in node.printed, "the wall")


func maze_generator_1() -> void:
	_remove_the_usual_grid()
	_start()
	test.assert_eq(node.grid.region.size, Vector2i(41, 31))
	test.assert_eq(node.grid.world_to_cell_3d(node.player.position), node.maze.get_entrance())


func road_generator_1() -> void:
	_start()
	var grid: NavGrid = root.get_node("Grid")
	var coins := node.find_children("", "CSGSphere3D", false, false)
	test.assert_eq(coins.size(), 10)
	for coin in coins:
		test.assert_false(grid.is_solid(grid.world_to_cell_3d(coin.position)))


func generator_outputs_1() -> void:
	for piece in ["straight", "corner", "t_junction"]:
		node.set(piece, Rigs.pack(Shapes.with(Marker3D.new(), {editor_description = piece})))
	_start()
	var pieces := node.town.find_children("", "Marker3D", true, false) as Array
	for piece in ["straight", "corner", "t_junction"]:
		test.assert_true(pieces.any(func(made): return made.editor_description == piece), piece)


func weapons_1() -> void:
	_remove_the_usual_grid()
	node.get_node("CrowdMultiMesh").initial_count = 0
	_start()
	node.horde.spawn(Vector3(0, 0, -9))
	test.get_viewport().push_input(
		Shapes.with(InputEventMouseButton.new(), {button_index = MOUSE_BUTTON_LEFT, pressed = true})
	)
	await test.physics_frames(30)
	test.assert_eq(node.damage_by_weapon.get(node.gun), 1.0)


func weapons_2() -> void:
	_remove_the_usual_grid()
	node.get_node("CrowdMultiMesh").initial_count = 0
	_start()
	node.horde.damage_many(node.horde.spawn_many([Vector3(3, 0, 0), Vector3(9, 0, 0)]), [1.0, 1.0])
	await test.physics_frames(30)
	test.assert_eq([node.experience, node.gems.get_count()], [1, 1])


func development_1() -> void:
	node.test_record = test.test_record
	_start()
	node.test_a_bad_cost_changes_nothing()


## Hosting would listen on every address of the machine, so the test joins a server of its own.
func co_op_1() -> void:
	var server := Network.server()
	var host := Network.branch(test, server)
	root.name = "Level"
	node.name = "Scripted"
	test.add(root.duplicate(), host)
	var client := Network.branch(test, null)
	client.add_child(root)
	node.multiplayer.multiplayer_peer = Network.client(server.host.get_local_port())
	for attempt in 1000:
		if node.printed.is_empty():
			OS.delay_msec(1)
			await test.physics_frames()
	test.assert_eq(node.printed, [["The horde has arrived."]])
	node.multiplayer.multiplayer_peer.close()
	server.close()
	host.free()


func co_op_2() -> void:
	_remove_the_usual_grid()
	node.get_node("CrowdMultiMesh").initial_count = 0
	_start()
	var ends := test.watch(node.shot_shown)
	var id: int = node.horde.spawn(Vector3(5, 0, 0))
	node.shoot(Vector3.UP, Vector3.RIGHT)
	test.assert_near(ends[0][0], Vector3(4.5, 1, 0), 0.01)
	test.assert_false(node.horde.is_alive(id))


func _start() -> void:
	test.add_child(root)


func _remove_the_usual_grid() -> void:
	root.get_node("Grid").free()


func _press(keycode: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = keycode
	event.pressed = true
	test.get_viewport().push_input(event)
