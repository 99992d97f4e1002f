{{/*
Many charts build on Bitnami's library `common`, which is not in their repositories. These
definitions give the names, labels and images that its documentation describes, and no more.
*/}}
{{ define "common.names.name" }}{{ .Values.nameOverride | default .Chart.Name }}{{ end }}
{{ define "common.names.chart" }}{{ .Chart.Name }}-{{ .Chart.Version }}{{ end }}
{{ define "common.names.namespace" }}{{ or .Values.namespaceOverride .Release.Namespace }}{{ end }}

{{ define "common.names.fullname" -}}
{{ $own := include "common.names.name" . -}}
{{ $joined := ternary .Release.Name (print .Release.Name "-" $own) (contains $own .Release.Name) -}}
{{ or .Values.fullnameOverride $joined -}}
{{ end }}

{{ define "common.labels.matchLabels" -}}
app.kubernetes.io/name: {{ include "common.names.name" (or .context .) -}}
{{ end }}
{{ define "common.labels.standard" }}{{ include "common.labels.matchLabels" . }}{{ end }}

{{ define "common.images.image" }}{{ .imageRoot.repository }}{{ end }}
{{ define "common.images.pullSecrets" }}{{ end }}

{{ define "common.tplvalues.render" -}}
{{ if kindIs "string" .value }}{{ tpl .value .context }}
{{- else }}{{ tpl (toYaml .value) .context }}{{ end -}}
{{ end }}

{{ define "common.capabilities.deployment.apiVersion" }}apps/v1{{ end }}
{{ define "common.capabilities.statefulset.apiVersion" }}apps/v1{{ end }}
{{ define "common.capabilities.ingress.apiVersion" }}networking.k8s.io/v1{{ end }}

{{ define "common.ingress.backend" }}service: {name: {{ quote .serviceName }}}{{ end }}
{{ define "common.ingress.supportsPathType" }}true{{ end }}
{{ define "common.ingress.supportsIngressClassname" }}true{{ end }}
