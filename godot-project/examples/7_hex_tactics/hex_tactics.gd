extends Node2D
## This is a turn-based game on hexagons, with a movement range and a field of view.

const MOVE_POINTS: float = 3.0
const SIGHT: float = 6.0
const ZOMBIE_STEPS: int = 2
const STEP_SECONDS: float = 0.13
## These are the atlas coordinates of the tiles in the Marks layer.
const FOG: Vector2i = Vector2i(3, 0)
const IN_RANGE: Vector2i = Vector2i(4, 0)

var health: int = 6
var is_heros_turn: bool = true

@onready var _grid: NavGrid = $NavGrid
@onready var _map: TileMapLayer = $Map
@onready var _marks: TileMapLayer = $Marks
@onready var _hero: AStarAgent = $Hero/AStarAgent
@onready var _zombies: Node2D = $Zombies


func _ready() -> void:
	_show_view()


func _unhandled_input(event: InputEvent) -> void:
	var click: InputEventMouseButton = event as InputEventMouseButton
	if not (is_heros_turn and click and click.pressed and click.button_index == MOUSE_BUTTON_LEFT):
		return
	var cell: Vector2i = _grid.world_to_cell_2d(
		(make_input_local(event) as InputEventMouse).position
	)
	var occupant: Node = _grid.get_occupant(cell)
	if occupant and cell in _map.get_surrounding_cells(_hero.get_cell()):
		occupant.free()
		_play_round(_hero.get_cell())
	elif cell in _hero.get_reachable_cells(MOVE_POINTS):
		_play_round(cell)


func _play_round(goal: Vector2i) -> void:
	is_heros_turn = false
	_hero.set_goal_cells([goal])
	while _hero.take_turn() == AStarAgent.ACTION_MOVE:
		await _show_step()
	for step: int in ZOMBIE_STEPS:
		for zombie: Node in _zombies.get_children():
			# A zombie's attack counts only on its first step, so that the hero can attack first.
			if _agent_of(zombie).take_turn() == AStarAgent.ACTION_ATTACK and step == 0:
				health -= 1
		await _show_step()
	is_heros_turn = true
	_show_view()
	if health <= 0:
		get_tree().reload_current_scene()


func _show_step() -> void:
	_show_view()
	await create_tween().tween_interval(STEP_SECONDS).finished


func _show_view() -> void:
	var seen: Array[Vector2i] = _grid.get_visible_cells(_hero.get_cell(), SIGHT)
	for cell: Vector2i in _map.get_used_cells():
		_marks.set_cell(cell, -1 if cell in seen else 0, FOG)
	if is_heros_turn:
		for cell: Vector2i in _hero.get_reachable_cells(MOVE_POINTS):
			_marks.set_cell(cell, 0, IN_RANGE)
	for zombie: Node2D in _zombies.get_children():
		zombie.visible = _agent_of(zombie).get_cell() in seen
	(%Status as Label).text = "Health %d   ·   Zombies %d" % [health, _zombies.get_child_count()]


func _agent_of(actor: Node) -> AStarAgent:
	return actor.get_node(^"AStarAgent")
