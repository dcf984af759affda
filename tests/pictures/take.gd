extends SceneTree
## `cargo xtask pictures` runs this script. Its arguments are the folder to write to and,
## optionally, one picture's name. Each scene plays without drawing until the moment of its picture,
## which is quick even with software rendering.

const Levels = preload("levels.gd")
const SECOND = 60
const SEED = 1
const JPEG_QUALITY = 0.85
const SMALL = Vector2i(800, 450)


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	var pictures := {
		"town.jpg": _town,
		"maze.jpg": _maze,
		"siege.jpg": _siege,
		"rooftop.jpg": _rooftop,
		"maze-chase.jpg": _maze_chase,
		"roguelike.jpg": _roguelike,
		"town-generator.jpg": _town_generator,
		"swarm.jpg": _swarm,
		"survivors.jpg": _survivors,
		"tower-defence.jpg": _tower_defence,
		"hex-tactics.jpg": _hex_tactics,
		"bridge.jpg": _bridge,
		"colliders.jpg": _colliders,
		"pile.jpg": _pile,
	}
	var names := pictures.keys().filter(
		func(name): return arguments.size() == 1 or name.get_basename() == arguments[1]
	)
	if names.is_empty():
		push_error("%s is not among the pictures: %s" % [arguments[1], pictures.keys()])
	for name in names:
		RenderingServer.render_loop_enabled = false
		var image: Image = await pictures[name].call()
		if image.save_jpg(arguments[0].path_join(name), JPEG_QUALITY) == OK:
			print("Wrote ", arguments[0].path_join(name))
	quit()


## The seventh wave closes in on a crossroads, where the player holds out.
func _town() -> Image:
	await _start("res://game/town/town.tscn")
	var town: Town = current_scene
	var here := _find_middle_crossroads(town)
	town.place_player(here)
	town.coins[0].position = here + Vector3(0.0, 0.0, -22.0)
	town.player.hurt.connect(town.player.heal.bind(Player.MAX_HEALTH))
	town.waves.stop()
	for wave in 6:
		town.waves.start_next()
	await _wait(12.0)

	town.horde.damage_radius(here, 7.0, 100.0)
	town.horde.knock_back_radius(here, 10.0, 20.0)
	for zombie in town.get_zombies():
		zombie.queue_free()
	await _wait(0.9)
	for place in [Vector3(-1.0, 0.0, 9.0), Vector3(-2.0, 0.0, -14.0)]:
		_add_zombie(town, Waves.STALKER, here + place)
	for place in [Vector3(7.0, 0.0, -2.0), Vector3(10.0, 0.0, 0.0)]:
		_add_zombie(town, Waves.HUNTER, here + place)
	await _wait(Zombie.FADE_SECONDS)

	for id in town.horde.query_radius(here + Vector3(0.0, 0.0, -2.0), 7.0):
		town.horde.despawn(id)
	town.combat.get_node("Grenades").fire([here + Vector3(-13.0, 0.1, 0.0)], [Vector3.DOWN])
	town.player.hand_controls_to(Controls.new())
	town.player.controls.fires_shotgun = true
	await _wait(0.13)
	town.player.controls.fires_shotgun = false
	_tidy_hud(town)
	return await _draw()


func _find_middle_crossroads(town: Town) -> Vector3:
	var middle := town.get_bounds().get_center()
	var best := Vector3.INF
	for y in town.roads.size.y:
		for x in town.roads.size.x:
			var place := town.roads.tile_to_world_3d(Vector2i(x, y))
			var is_nearer := place.distance_to(middle) < best.distance_to(middle)
			if is_nearer and town.roads.get_piece(Vector2i(x, y)) == RoadGenerator.PIECE_CROSSROADS:
				best = place
	return best


## Hides the parts of the HUD that cover the view, and the tick time, which depends on the machine.
func _tidy_hud(level: Level) -> void:
	var hud := level.get_node("Hud")
	hud.set_process(false)
	for part in ["Controls", "Banner", "Wound", "BotNotice"]:
		hud.find_child(part).hide()
	var statistics: Label = hud.get_node("%Statistics")
	statistics.text = statistics.text.get_slice("\n", 0)


func _add_zombie(level: Level, scene: PackedScene, place: Vector3) -> void:
	var zombie: Zombie = scene.instantiate()
	level.add_zombie(zombie, level.grid.world_to_cell_3d(place))
	zombie.look_at(level.player.position)


## The player shoots across a room at a stalker, with another not far behind.
func _maze() -> Image:
	await _start("res://game/maze/maze.tscn")
	var maze: Maze = current_scene
	var rooms := maze.generator.get_rooms()
	rooms.sort_custom(func(a, b): return a.get_area() > b.get_area())
	var here := maze.grid.cell_to_world_3d(rooms[0].get_center()) + Vector3(-3.0, 0.0, 1.0)
	maze.place_player(here)
	maze.player.hand_controls_to(Controls.new())
	maze.player.controls.aim = Vector3(6.0, 0.0, -1.0)
	for offset in [Vector3(7.0, 0.0, -1.0), Vector3(7.0, 0.0, -4.0)]:
		_add_zombie(maze, Maze.STALKER, here + offset)
		maze.start_wave()
	await _wait(Zombie.FADE_SECONDS - 0.1)
	maze.player.controls.fires_rifle = true
	await _wait(0.12)
	_tidy_hud(maze)
	return await _draw_small()


## The boss is at the gate, and the bot holds the bastion.
func _siege() -> Image:
	await _start("res://game/siege/siege.tscn")
	var siege: Siege = current_scene
	Bot.take_over(siege)
	siege.seconds = Siege.DAY_SECONDS - 5.0
	for offset in [Vector3(8.0, 0.0, 0.0), Vector3(0.0, 0.0, 6.0)]:
		siege.defences.build(Vector3.ZERO, offset)
	await _wait(58.0)
	var blast: Vector3 = siege.combat.ground_at(Vector3(27.0, 0.0, 2.0)) + Vector3.UP * 0.1
	siege.combat.get_node("Grenades").fire([blast], [Vector3.DOWN])
	await _wait(0.15)
	_tidy_hud(siege)
	siege.get_node("Hud/SiegePanel/Keys").hide()
	return await _draw()


## The piles have reached the roof.
func _rooftop() -> Image:
	await _start("res://game/rooftop/rooftop.tscn")
	var rooftop: Rooftop = current_scene
	Bot.take_over(rooftop)
	await _wait(70.0)
	_tidy_hud(rooftop)
	return await _draw()


func _bridge() -> Image:
	await _start("res://examples/8_bridge/bridge.tscn")
	await _wait(14.0)
	return await _draw_small()


func _survivors() -> Image:
	await _start("res://examples/5_survivors/survivors.tscn")
	var weapons := current_scene.get_node("Hero/Weapons")
	weapons.levels.keys().map(weapons.upgrade)
	current_scene.level = 12
	await _wait(12.1)
	return await _draw_small()


func _tower_defence() -> Image:
	await _start("res://examples/6_tower_defence/tower_defence.tscn")
	var game := current_scene
	var guards: CrowdMultiMesh2D = game.get_node("Guards")
	guards.set_agents_marker(guards.get_ids(), game.get_node("Commander").RING)
	game._build_tower(game.get_node("NavGrid").cell_to_world_2d(Vector2i(14, 5)))
	await _wait(42.1)
	return await _draw_small()


func _hex_tactics() -> Image:
	await _start("res://examples/7_hex_tactics/hex_tactics.tscn")
	await current_scene._play_round(Vector2i(7, 5))
	await _wait(0.5)
	return await _draw_small()


func _maze_chase() -> Image:
	await _start("res://examples/1_maze_chase/maze_chase.tscn")
	await _wait(2.0)
	return await _draw_small()


func _roguelike() -> Image:
	await _start("res://examples/2_roguelike/roguelike.tscn")
	var wait_a_turn := InputEventAction.new()
	wait_a_turn.action = &"ui_accept"
	wait_a_turn.pressed = true
	for turn in 15:
		root.push_input(wait_a_turn)
		await _wait(0.4)
	return await _draw_small()


func _town_generator() -> Image:
	await _start("res://examples/3_town_generator/town_generator.tscn")
	return await _draw_small()


func _swarm() -> Image:
	await _start("res://examples/4_swarm/swarm.tscn")
	Input.action_press(&"ui_right")
	await _wait(1.5)
	Input.action_release(&"ui_right")
	await _wait(5.0)
	return await _draw_small()


func _colliders() -> Image:
	change_scene_to_node(Levels.fort())
	await _wait(0.2)
	return await _draw_small()


func _pile() -> Image:
	change_scene_to_node(Levels.pile())
	await _wait(22.0)
	return await _draw_small()


func _start(path: String) -> void:
	seed(SEED)
	change_scene_to_file(path)
	await scene_changed


func _wait(seconds: float) -> void:
	for frame in roundi(seconds * SECOND):
		await process_frame


func _draw() -> Image:
	RenderingServer.render_loop_enabled = true
	await RenderingServer.frame_post_draw
	await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


func _draw_small() -> Image:
	var image := await _draw()
	image.resize(SMALL.x, SMALL.y, Image.INTERPOLATE_LANCZOS)
	return image
