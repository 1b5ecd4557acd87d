package billing

import _ "adapters-mail"
