
emlmail2
Przegląd przed zimą2025-04-08T09:30:00+02:00*
Przegląd przed zimą*Y"W
UFrom: Biuro (biuro@example.org)
To: najem@example.org
Date: 2025-04-08T09:30:00+02:00*"
W załączeniu raport.*

raport.pdf*
czynsze.csv*
Wycena rynny2�
skipped-contentythe attachment "raport.pdf" was not read: past the limit of 0 levels of attachments; raise it with --max-attachment-depth2�
skipped-contentzthe attachment "czynsze.csv" was not read: past the limit of 0 levels of attachments; raise it with --max-attachment-depth2�
skipped-content{the attachment "Wycena rynny" was not read: past the limit of 0 levels of attachments; raise it with --max-attachment-depth