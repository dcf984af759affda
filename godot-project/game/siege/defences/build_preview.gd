extends MeshInstance3D
## Marks the ground where the player would build, in a colour that says whether that is possible.

const POSSIBLE: Color = Color(0.5, 1.0, 0.5, 0.35)
const IMPOSSIBLE: Color = Color(1.0, 0.35, 0.3, 0.15)

@export var siege: Siege


func _physics_process(_delta: float) -> void:
	var builder: Vector3 = siege.player.position
	var at: Vector3 = siege.get_aimed_ground()
	var gate: Barrier = siege.defences.find_gate(at)
	var is_possible: bool = siege.defences.find_problem(builder, at).is_empty()
	visible = siege.state == Level.State.PLAYING and not siege.player.controls.fires_rifle
	transform = gate.transform if gate else siege.defences.get_placement(builder, at)
	scale.x = gate.width if gate else Defences.BARRICADE_WIDTH
	(material_override as StandardMaterial3D).albedo_color = POSSIBLE if is_possible else IMPOSSIBLE
