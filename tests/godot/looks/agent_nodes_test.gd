extends TestCase
## A node that stands in for an agent must look as the agent did.

const Crowds := preload("res://tests/godot/crowd/crowds.gd")
const Rigs := preload("res://tests/harness/rigs.gd")
const Sheets := preload("res://tests/harness/sheets.gd")
const Studio := preload("res://tests/godot/looks/studio.gd")
const RENDERERS := ["gl_compatibility", "forward_plus"]
const TIME_LIMIT := 300


func test_pixels_of_an_instance_match_its_agent_while_it_walks_and_dies() -> void:
	var studio: Studio = add(Studio.new(128))
	var playing := Rigs.skinned()
	playing.get_node("Player").autoplay = "Wave"
	var scenes := [playing, Rigs.skinned(4, 1, true), Rigs.jointed()].map(Rigs.pack) + [null]
	var parent: Node3D = add(Node3D.new(), studio)
	parent.transform = Transform3D(Basis(Vector3.UP, 1.0), Vector3(3, 1, 2))
	for scene in scenes:
		var look := {look_scale = 0.8, facing_offset = 30, tint = Color(1, 0.6, 0.4), speed = 0.4}
		var crowd := studio.crowd(scene, look)
		var id := crowd.spawn(Vector3(0, 0, -0.5))
		Crowds.run(crowd, 1.3)
		await _assert_same(studio, crowd, id, parent)
		crowd.set_agent_health(id, 0.0)
		Crowds.run(crowd, 0.4)
		await _assert_same(studio, crowd, id, parent)
		Crowds.run(crowd, 3.0)
		assert_eq(crowd.instantiate_agent(id), null)
		crowd.free()


func test_pixels_of_a_sprite_match_its_agent_either_way_round() -> void:
	var studio: Studio = add(Studio.new(64, false))
	var parent: Node2D = add(Node2D.new(), studio)
	parent.position = Vector2(9, -4)
	var frames := Sheets.frames({walk = Color.BLUE, die = Color.YELLOW}, true)
	for case in [[frames, 1], [frames, -1], [null, -1]]:
		var crowd: CrowdMultiMesh2D = Crowds.manual(CrowdMultiMesh2D.new())
		var kind := CrowdKind2D.new()
		kind.sprite_frames = case[0]
		kind.sprite_offset = Vector2(3, 1)
		kind.look_scale = 2.0
		kind.speed = 8.0
		kind.tint = Color(1, 1, 0.5)
		crowd.kinds = [kind]
		crowd.target = add(Crowds.marker(Vector2(case[1] * 1e4, 50)), studio)
		var id: int = add(crowd, studio).spawn(Vector2(32, 50))
		Crowds.run(crowd, 0.8)
		await _assert_same(studio, crowd, id, parent)
		crowd.set_agent_health(id, 0.0)
		Crowds.run(crowd, 0.25)
		await _assert_same(studio, crowd, id, parent)
		crowd.free()


func test_an_agent_can_be_instantiated_when_its_death_is_reported() -> void:
	for space in Crowds.spaces(self):
		var kind = space.kind()
		kind.corpse_time = 0.0
		kind.set("scene", Rigs.pack(Rigs.skinned()))
		kind.set("sprite_frames", Sheets.frames({walk = Color.BLUE}))
		var crowd = space.crowd({kinds = [kind]})
		var made := []
		crowd.agents_died.connect(func(ids, _at): made.append(crowd.instantiate_agent(ids[0])))
		crowd.hide()
		crowd.damage(crowd.spawn(space.at(4, 2)), 5.0)
		crowd.step(Crowds.TICK)
		assert_near(add(made[0]).global_position, space.at(4, 2), 0.01)
		assert_true(made[0] is AnimatedSprite2D or made[0].has_node("Bones"))
		assert_eq(crowd.instantiate_agent(-1), null)


func test_a_node_carries_an_agent_through_a_save_until_it_is_freed() -> void:
	for space in Crowds.spaces(self):
		var crowd = space.crowd({health = 10.0, target = add(Crowds.marker(space.at(40, 0)))})
		var boss = add(Crowds.marker(space.at(5, 5)))
		var id: int = crowd.spawn(space.at(0, 0))
		crowd.set_agent_node(id, auto_free(Crowds.marker(space.at(1, 1))))
		assert_error("set_agent_node", "not in one tree")
		crowd.set_agent_node(id, boss)
		assert_eq(crowd.load_state(crowd.save_state()), OK)
		boss.position = space.at(8, 5)
		crowd.knock_back(id, space.at(9, 0))
		Crowds.run(crowd, 1.0)
		assert_eq(Array(crowd.damage_radius(boss.position, space.at(1, 0).x, 4.0)), [id])
		assert_near(crowd.get_agent_position(id), boss.position, 0.001)
		assert_eq(crowd.multimesh.visible_instance_count, 0)
		boss.free()
		Crowds.run(crowd, 2.0)
		assert_gt(crowd.get_agent_position(id).x, space.at(12, 0).x)
		assert_eq(crowd.get_agent_health(id), 6.0)
		crowd.free()


func test_a_carried_agent_jumps_with_its_node_and_falls_when_it_is_handed_back() -> void:
	var crowd = Crowds.spaces(self)[0].crowd()
	var boss = add(Crowds.marker(Vector3(0, 4, 0)))
	var id: int = crowd.spawn(Vector3.ZERO)
	crowd.set_agent_node(id, boss)
	Crowds.run(crowd, 1.0)
	assert_true(crowd.raycast(Vector3(-5, 1, 0), Vector3(5, 1, 0)).is_empty())
	assert_eq(crowd.raycast(Vector3(-5, 5, 0), Vector3(5, 5, 0)).get("id"), id)
	crowd.set_agent_node(id, null)
	Crowds.run(crowd, 2.0)
	assert_near(crowd.get_agent_position(id), Vector3.ZERO, 0.01)


func _assert_same(studio: Studio, crowd, id: int, parent: Node) -> void:
	var drawn := await studio.picture()
	crowd.set_agents_visible([id], false)
	assert_eq(Studio.light(await studio.picture()), Vector3.ZERO)
	var node: Node = crowd.instantiate_agent(id)
	parent.add_child(node)
	await process_frames(2)
	assert_lt(Studio.difference(drawn, await studio.picture()), 0.02, str(node))
	node.free()
	crowd.set_agents_visible([id], true)
