class_name Level
extends Node3D
## The base of every level. It handles the score, winning, losing and restarting.

signal announced(title: String, subtitle: String)
signal finished

enum State { PLAYING, WON, LOST }

const POINTS: Dictionary[StringName, int] = {&"horde": 10, &"stalker": 150, &"hunter": 250}
const POINTS_FOR_WINNING: int = 5000

@export var objective: String
@export var victory_text: String
@export var defeat_text: String = "CAUGHT"
## This is off in a level where one hit ends the game.
@export var shows_health: bool = true
@export_file("*.tscn") var bot_scene: String = "res://game/bot/bot.tscn"

var state: State = State.PLAYING
var seconds: float = 0.0
var wave: int = 0
var score: int = 0
var kills: Dictionary[StringName, int] = {&"horde": 0, &"stalker": 0, &"hunter": 0}
var shows_paths: bool = false

@onready var grid: NavGrid = $NavGrid
@onready var player: Player = $Player
@onready var camera: FollowCamera = $Camera
@onready var combat: Combat = $Combat
@onready var sounds: Sounds = $Combat/Sounds
@onready var clock: TickClock = $TickClock
@onready var _zombies: Node3D = $Zombies


func _enter_tree() -> void:
	# This is not a project setting, because the examples share the project's settings.
	get_tree().physics_interpolation = true


func _exit_tree() -> void:
	get_tree().physics_interpolation = false


func _ready() -> void:
	player.arsenal.fired.connect(combat.fire)
	player.arsenal.thrown.connect(combat.throw_grenade)
	player.hurt.connect(combat.show_wound.bind(player))
	player.died.connect(_on_player_died)
	combat.killed.connect(_on_killed)
	combat.shook.connect(camera.shake)
	if BotRun.is_requested():
		add_child(BotRun.new())


func _physics_process(delta: float) -> void:
	if state == State.PLAYING:
		seconds += delta


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"show_paths"):
		shows_paths = not shows_paths
		_update_paths()
	elif event.is_action_pressed(&"toggle_bot"):
		if player.controls is Bot:
			player.take_back_controls()
		else:
			Bot.take_over(self)


## Returns the positions that the player has yet to reach.
func get_goals() -> PackedVector3Array:
	return []


## Returns the text at the top of the screen that says how near the player is to winning.
func get_progress_text() -> String:
	return ""


func get_agent_count() -> int:
	return get_zombies().size()


func get_kill_count() -> int:
	return kills[&"horde"] + kills[&"stalker"] + kills[&"hunter"]


func get_best_score() -> int:
	return BestScores.read(name)


## A network game goes on while the menu is open.
func can_pause() -> bool:
	return true


## Returns the living stalkers and hunters.
func get_zombies() -> Array[Zombie]:
	return combat.get_zombies()


func add_zombie(zombie: Zombie, cell: Vector2i) -> void:
	zombie.position = grid.cell_to_world_3d(cell)
	zombie.player = player
	zombie.grid = grid
	_zombies.add_child(zombie)
	zombie.show_path(shows_paths)
	zombie.died.connect(combat.count_kill.bind(zombie))


func place_player(at: Vector3) -> void:
	player.global_position = at
	player.reset_physics_interpolation()
	camera.snap()


func get_player_cell() -> Vector2i:
	return grid.world_to_cell_3d(player.global_position)


func start_wave() -> void:
	wave += 1
	announced.emit("WAVE %d" % wave, "")


func finish(outcome: State) -> void:
	if state != State.PLAYING:
		return
	state = outcome
	if outcome == State.WON:
		score += POINTS_FOR_WINNING
	if player.controls is not Bot:
		BestScores.offer(name, score)
	player.retire()
	for zombie: Zombie in get_zombies():
		zombie.halt()
	sounds.play(&"Victory" if outcome == State.WON else &"Defeat")
	finished.emit()


## Loads a level from the start, with a new seed.
func go_to(level_path: String) -> void:
	get_tree().paused = false
	get_tree().change_scene_to_file(level_path)


func _update_paths() -> void:
	# This navigator moves nothing. It shows the field even while no stalker is alive.
	($FieldView/MazeNavigator as MazeNavigator).debug_enabled = shows_paths
	for zombie: Zombie in get_zombies():
		zombie.show_path(shows_paths)


func _on_player_died() -> void:
	finish(State.LOST)


func _on_killed(kind: StringName, count: int) -> void:
	if state == State.PLAYING:
		kills[kind] += count
		score += POINTS[kind] * count
