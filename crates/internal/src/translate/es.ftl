botmesh-apology = Lo siento, algo ha fallado. Inténtalo de nuevo.

## Conversations

botmesh-timed-out = No he recibido respuesta, así que lo dejo aquí. Puedes empezar de nuevo cuando quieras.
botmesh-too-many-attempts = No he podido entenderlo, así que lo dejo aquí. Puedes empezar de nuevo cuando quieras.
botmesh-interrupted = Lo siento, no puedo continuar donde lo dejamos. Empieza de nuevo, por favor.
botmesh-options = Opciones

## Answers that cannot be used

botmesh-ambiguous = ¿Quieres decir { $first } o { $second }? Escríbelo otra vez de una de esas formas.
botmesh-ambiguous-integer = Eso puede ser { $whole } o un decimal. Escribe un número entero, solo con cifras.
botmesh-need-text = Responde por escrito, por favor.
botmesh-need-integer = Responde con un número entero, por favor.
botmesh-need-decimal = Responde con un número, por favor.
botmesh-need-email = Responde con un correo electrónico, como nombre@example.com.
botmesh-need-phone = Responde con un número de teléfono, por favor.
botmesh-need-date = Responde con una fecha, como 31/12/2030.
botmesh-need-yes-no = Responde sí o no, por favor.
botmesh-need-choice = Elige una de las opciones, por favor.
botmesh-need-photo = Envía una foto, por favor.
botmesh-need-media = Envía un archivo, por favor.
botmesh-need-location = Comparte una ubicación, por favor.

## Slash commands

botmesh-start = ¡Hola! Envía { $prefix }help para ver lo que puedo hacer.
botmesh-help = Comandos:
botmesh-cancelled = Cancelado.
botmesh-reset = Listo. Empecemos de cero.
botmesh-id =
    Chat: { $chat }
    Usuario: { $user }
botmesh-about-start = Saludar
botmesh-about-help = Ver los comandos
botmesh-about-reset = Empezar de cero
botmesh-about-cancel = Dejar lo que estamos haciendo
botmesh-about-id = Ver tu id y el de este chat
botmesh-about-ping = Comprobar que estoy aquí
