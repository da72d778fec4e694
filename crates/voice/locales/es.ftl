botmesh-voice-unclear = No pude entender tu nota de voz. Inténtalo de nuevo o escribe el mensaje.
botmesh-voice-too-large = Esa nota de voz es demasiado grande. Envía una más corta o escribe el mensaje.
botmesh-voice-too-long = Solo puedo escuchar notas de voz de hasta { $seconds } segundos. Envía una más corta o escribe el mensaje.
botmesh-voice-too-many = { $count ->
    [one] Solo escuché la primera de tus notas de voz. Vuelve a enviar las demás.
   *[other] Solo escuché las primeras { $count } notas de voz. Vuelve a enviar las demás.
}
