extends TestCase
## Starts a level as the main scene, and plays it through real input events.

const START = "res://game/start/start.tscn"
const SIEGE = "res://game/siege/siege.tscn"
const TOWN = "res://game/town/town.tscn"
const MAZE = "res://game/maze/maze.tscn"
const ROOFTOP = "res://game/rooftop/rooftop.tscn"
const SECOND = 60
## Input events arrive in the next frame, and take effect in the tick after that.
const INPUT_TICKS = 2

var level: Level:
	get:
		return get_tree().current_scene as Level


func start(path: String, level_seed := 1) -> void:
	seed(level_seed)
	get_tree().change_scene_to_file(path)
	await get_tree().scene_changed
	await physics_frames()


## Starts a town with a quarter of the area, for tests that play for a long time.
func start_small_town() -> void:
	seed(1)
	var town: Town = load(TOWN).instantiate()
	town.get_node("RoadGenerator").size /= 2
	get_tree().change_scene_to_node(town)
	await get_tree().scene_changed
	await physics_frames()


func hold_key(keycode: Key, is_down := true) -> void:
	var event := InputEventKey.new()
	event.keycode = keycode
	event.physical_keycode = keycode
	event.pressed = is_down
	Input.parse_input_event(event)


func tap_key(keycode: Key) -> void:
	await _tap(hold_key.bind(keycode, true), hold_key.bind(keycode, false))


func hold_pad(button: JoyButton, is_down := true) -> void:
	var event := InputEventJoypadButton.new()
	event.button_index = button
	event.pressed = is_down
	Input.parse_input_event(event)


func tap_pad(button: JoyButton) -> void:
	await _tap(hold_pad.bind(button, true), hold_pad.bind(button, false))


func tilt(axis: JoyAxis, value: float) -> void:
	var event := InputEventJoypadMotion.new()
	event.axis = axis
	event.axis_value = value
	Input.parse_input_event(event)


## Pushes the left stick so that the player walks along `direction`, or lets it go.
func steer(direction: Vector3) -> void:
	var on_screen := direction.rotated(Vector3.UP, -level.camera.global_rotation.y)
	tilt(JOY_AXIS_LEFT_X, on_screen.x)
	tilt(JOY_AXIS_LEFT_Y, on_screen.z)


## Moves the mouse over a place in the level.
func point_at(place: Vector3) -> void:
	var event := InputEventMouseMotion.new()
	event.position = _in_window(place)
	Input.parse_input_event(event)


## Taps a key while the mouse is over a place in the level.
func press_at(keycode: Key, place: Vector3) -> void:
	point_at(place)
	await tap_key(keycode)


func click_at(place: Vector3, button := MOUSE_BUTTON_LEFT, height := Combat.BULLET_HEIGHT) -> void:
	var event := InputEventMouseButton.new()
	event.position = _in_window(place, height)
	event.button_index = button
	var release := event.duplicate()
	event.pressed = true
	await _tap(Input.parse_input_event.bind(event), Input.parse_input_event.bind(release))


## Walks with the left stick to each goal in turn, until the level ends or the time is up.
func walk_to_goals(max_seconds: int) -> void:
	var guide := MazeNavigator.new()
	guide.move_parent = false
	guide.diagonal_mode = MazeNavigator.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	guide.waypoint_distance = 0.45
	level.player.add_child(guide)
	var goals := PackedVector3Array()
	for tick in max_seconds * SECOND:
		if level.state != Level.State.PLAYING:
			break
		if goals != level.get_goals():
			goals = level.get_goals()
			guide.set_goal_cells(Array(goals).map(level.grid.world_to_cell_3d))
		steer(guide.get_direction_3d())
		await physics_frames()
	steer(Vector3.ZERO)


func wait_for_the_end(max_seconds: int) -> bool:
	return await wait_until(func(): return level.state != Level.State.PLAYING, max_seconds * SECOND)


## Returns the title of the screen that opens within three seconds, or "".
func wait_for_screen() -> String:
	var menu := level.get_node("Menu")
	await wait_until(func(): return menu.visible, 3 * SECOND)
	return menu.get_node("%Title").text if menu.visible else ""


func hud(unique_name: String) -> Control:
	return level.get_node("Hud").get_node("%" + unique_name)


## Returns a direction in which the player has that many metres of free ground.
func open_direction(metres: float) -> Vector3:
	for direction in [Vector3.RIGHT, Vector3.BACK, Vector3.LEFT, Vector3.FORWARD]:
		var far := level.grid.world_to_cell_3d(level.player.position + direction * metres)
		if level.grid.has_line_of_sight(level.get_player_cell(), far):
			return direction
	push_error("the player is shut in")
	return Vector3.ZERO


## Takes every zombie out of the town, and sends no more.
func empty_the_town() -> void:
	level.waves.stop()
	level.waves.set_physics_process(false)
	level.horde.clear()
	for zombie in level.get_zombies():
		zombie.free()


func _in_window(place: Vector3, height := Combat.BULLET_HEIGHT) -> Vector2:
	var point := level.combat.ground_at(place) + Vector3.UP * height
	return get_viewport().get_final_transform() * level.camera.unproject_position(point)


func _tap(press: Callable, release: Callable) -> void:
	press.call()
	await physics_frames(INPUT_TICKS)
	release.call()
	await physics_frames(INPUT_TICKS)
