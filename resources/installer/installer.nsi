; A per-user installer: no administrator rights, no network. packages.py defines VERSION, BUNDLE, TARGET,
; REMOVAL, ICON and KILOBYTES.   Silent use:  setup.exe /S [/D=folder]

!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
    Target amd64-unicode
!else ; NSIS for Windows ships only 32-bit stubs, which install a 64-bit program just as well
    Target x86-unicode
!endif
RequestExecutionLevel user
ManifestDPIAware true
SetCompressor /SOLID lzma
SetCompressorDictSize 48 ; MB: wide enough to store the code that the two executables share only once
AllowSkipFiles off

!include LogicLib.nsh
!include MUI2.nsh

!define PROGRAM "$INSTDIR\LogitLab.exe"
!define UNINSTALLER "Uninstall LogitLab.exe"
!define APP_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\LogitLab"
!define EXTENSION_KEY "Software\Classes\.logitlab"
!define TYPE "LogitLab.Project"
!define TYPE_KEY "Software\Classes\${TYPE}"

Name "LogitLab"
BrandingText "LogitLab ${VERSION}"
OutFile "${TARGET}"
InstallDir "$LOCALAPPDATA\Programs\LogitLab"
InstallDirRegKey HKCU "${APP_KEY}" "InstallLocation"
VIProductVersion "${VERSION}.0"
VIAddVersionKey "ProductName" "LogitLab"
VIAddVersionKey "FileDescription" "LogitLab installer"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "LegalCopyright" "MIT licence"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

; Windows refuses to open a running program for writing.
!macro RequireClosed FILE
    ${DoWhile} ${FileExists} "${FILE}"
        ClearErrors
        FileOpen $0 "${FILE}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "LogitLab is running, or its folder is read-only. Close it, then press Retry." /SD IDCANCEL IDCANCEL`
            SetErrorLevel 2
            Abort
        ${EndIf}
    ${Loop}
!macroend

!macro AnnounceAssociations
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
    !insertmacro RequireClosed "${PROGRAM}"
    !insertmacro RequireClosed "$INSTDIR\logitlab-cli.exe"
    ; An earlier version knows which of its files to remove.
    ${If} ${FileExists} "$INSTDIR\${UNINSTALLER}"
        ExecWait '"$INSTDIR\${UNINSTALLER}" /S _?=$INSTDIR'
    ${EndIf}

    SetOutPath "$INSTDIR"
    File /r "${BUNDLE}\*"
    WriteUninstaller "$INSTDIR\${UNINSTALLER}"
    SetOutPath "$DOCUMENTS" ; the shortcut's working folder, where file dialogs start
    CreateShortcut "$SMPROGRAMS\LogitLab.lnk" "${PROGRAM}"

    WriteRegStr HKCU "${EXTENSION_KEY}" "" "${TYPE}"
    WriteRegStr HKCU "${TYPE_KEY}" "" "LogitLab project"
    WriteRegStr HKCU "${TYPE_KEY}\DefaultIcon" "" '"${PROGRAM}",0'
    WriteRegStr HKCU "${TYPE_KEY}\shell\open\command" "" '"${PROGRAM}" "%1"'
    !insertmacro AnnounceAssociations

    WriteRegStr HKCU "${APP_KEY}" "DisplayName" "LogitLab"
    WriteRegStr HKCU "${APP_KEY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${APP_KEY}" "DisplayIcon" "${PROGRAM}"
    WriteRegStr HKCU "${APP_KEY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${APP_KEY}" "UninstallString" '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr HKCU "${APP_KEY}" "QuietUninstallString" '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${APP_KEY}" "EstimatedSize" ${KILOBYTES}
    WriteRegDWORD HKCU "${APP_KEY}" "NoModify" 1
    WriteRegDWORD HKCU "${APP_KEY}" "NoRepair" 1
SectionEnd

Section "Uninstall"
    !insertmacro RequireClosed "${PROGRAM}"
    !insertmacro RequireClosed "$INSTDIR\logitlab-cli.exe"
    ; File by file: the user may have saved work in this folder, or installed into a folder of their own.
    !include "${REMOVAL}"
    Delete "$INSTDIR\${UNINSTALLER}"
    RMDir "$INSTDIR"

    ; The shortcut and the association may since have passed to a copy in another folder.
    ReadRegStr $0 HKCU "${APP_KEY}" "InstallLocation"
    ${If} $0 == $INSTDIR
        Delete "$SMPROGRAMS\LogitLab.lnk"
        DeleteRegKey HKCU "${APP_KEY}"
        DeleteRegKey HKCU "${TYPE_KEY}"
        ReadRegStr $0 HKCU "${EXTENSION_KEY}" ""
        ${If} $0 == "${TYPE}"
            DeleteRegValue HKCU "${EXTENSION_KEY}" ""
            DeleteRegKey /ifempty HKCU "${EXTENSION_KEY}"
        ${EndIf}
        !insertmacro AnnounceAssociations
    ${EndIf}
SectionEnd
